from noisegram.conf.spark import GIB, sized_for


def test_a_small_machine_gets_one_thread_and_a_small_heap():
    settings = sized_for(2 * GIB)
    assert (settings["spark.master"], settings["spark.driver.memory"]) == ("local[1]", "1024m")


def test_the_heap_leaves_half_of_the_memory_to_python():
    assert 3072 <= int(sized_for(8 * GIB)["spark.driver.memory"].removesuffix("m")) <= 4096
