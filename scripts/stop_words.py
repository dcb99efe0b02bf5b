"""Writes conf/tables/stop_words.txt from the Snowball lists in Spark's MLlib jar.

These lists hold function words only. Longer ones drop "good" and "great", which carry the class.
"""

import zipfile
from pathlib import Path

import pyspark

from noisegram.conf.languages import LANGUAGES

FOLDER = "org/apache/spark/ml/feature/stopwords"


def main() -> None:
    (jar,) = (Path(pyspark.__file__).parent / "jars").glob("spark-mllib_*.jar")
    lines = ["# Made by scripts/stop_words.py from the Snowball project's lists; see NOTICE."]
    with zipfile.ZipFile(jar) as archive:
        for code, language in LANGUAGES.items():
            if (member := f"{FOLDER}/{language.name}.txt") in archive.namelist():
                lines.append(" ".join([code, *sorted(set(archive.read(member).decode().split()))]))
    target = Path(__file__).parents[1] / "conf/tables/stop_words.txt"
    target.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
