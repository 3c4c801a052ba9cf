"""Stands in for a notebook: runs each cell that arrives on standard input, as a JSON string on one line."""

import json
import os
import sys
import time
import traceback

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()


def rows(query):
    """A query's rows as sorted tuples."""
    frame = spark.sql(query) if isinstance(query, str) else query
    return sorted((tuple(row) for row in frame.collect()), key=repr)


def same(actual, expected):
    assert actual == expected, f"expected {expected}, but got {actual}"


def fails(action, *phrases):
    try:
        action()
    except Exception as error:
        assert all(phrase in str(error) for phrase in phrases), str(error)
    else:
        raise AssertionError(f"expected a failure with {phrases}")


def eventually(condition):
    deadline = time.time() + 120
    while not condition():
        assert time.time() < deadline, "it never happened"
        time.sleep(0.1)


def drop(folder, records):
    """Adds a file of JSON lines to a folder, all at once."""
    os.makedirs(folder, exist_ok=True)
    with open("partial", "w") as file:
        file.writelines(json.dumps(record) + "\n" for record in records)
    os.rename("partial", f"{folder}/{len(os.listdir(folder)):04}.json")


def drain(writer, checkpoint):
    writer.option("checkpointLocation", checkpoint).trigger(availableNow=True).start().awaitTermination()


for line in sys.stdin:
    try:
        exec(json.loads(line))
    except Exception:
        traceback.print_exc(file=sys.stdout)
    print("end of the cell", flush=True)
