from noisegram.conf.loading import load_recipe
from noisegram.conf.spark import GIB, sized_for
from noisegram.jobs.plan import is_brief


def test_a_small_machine_gets_one_thread_and_a_small_heap():
    settings = sized_for(2 * GIB)
    assert (settings["spark.master"], settings["spark.driver.memory"]) == ("local[1]", "1024m")


def test_the_heap_leaves_half_of_the_memory_to_python():
    assert 3072 <= int(sized_for(8 * GIB)["spark.driver.memory"].removesuffix("m")) <= 4096


def test_only_a_run_with_little_work_for_the_jvm_is_brief():
    sizes = [2**20] * 5
    assert is_brief(sizes, load_recipe("default"))
    assert not is_brief(sizes * 10, load_recipe("default"))
    assert not is_brief(sizes, load_recipe("default", copies=100))
    assert not is_brief(sizes, load_recipe("paper"))
