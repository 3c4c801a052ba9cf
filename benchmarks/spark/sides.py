"""Both sides of `freshet bench spark`, in one Spark application.

Its argument is a JSON file that describes the work. For each run it prints a line of `run` and a JSON object.
"""

import json
import os
import sys
import time

from pyspark.sql import SparkSession, functions as F

with open(sys.argv[1]) as description:
    work = json.load(description)
folder = work["folder"]
spark = SparkSession.builder.getOrCreate()
spark.conf.set("spark.sql.catalog.stock", "org.apache.iceberg.spark.SparkCatalog")
spark.conf.set("spark.sql.catalog.stock.type", "hadoop")
spark.conf.set("spark.sql.catalog.stock.warehouse", f"{folder}/stock")
spark.conf.set("spark.sql.catalog.stock.cache-enabled", "false")
rounds = range(-work["warmUps"], work["runs"])


def report(side, round, seconds, **more):
    """If the run names a table, this waits for the file that says that the table has been checked."""
    checked = f"{folder}/checked {side} {round}"
    run = {"side": side, "timed": round >= 0, "seconds": seconds, "checked": checked, **more}
    print("run", json.dumps(run), flush=True)
    while "table" in run and not os.path.exists(checked):
        time.sleep(0.1)


def timed(action):
    spark._jvm.System.gc()
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def drain(writer, log):
    return writer.option("checkpointLocation", f"{folder}/logs/{log}").trigger(availableNow=True)


def join_by_freshet(round):
    view = f"outcome{round + 100}"
    seconds = timed(lambda: [spark.sql(f"CREATE MATERIALIZED VIEW {view} AS {work['query']}"), spark.sql("FLUSH")])
    location = spark.sql(f"SELECT metadata_location FROM system.relations WHERE name = '{view}'").first()[0]
    report("Freshet", round, seconds, table=location, shares=spark.table("system.executors").collect())
    spark.sql(f"DROP MATERIALIZED VIEW {view}")


def join_by_stock(round):
    session = spark.newSession()
    for name in ("", ".type", ".warehouse"):
        session.conf.set(f"spark.sql.catalog.stock{name}", spark.conf.get(f"spark.sql.catalog.stock{name}"))
    for topic, columns in work["topics"].items():
        options = {"kafka.bootstrap.servers": work["broker"], "subscribe": topic, "startingOffsets": "earliest"}
        messages = session.readStream.format("kafka").options(**options).load()
        rows = messages.select(F.from_json(F.col("value").cast("string"), columns).alias("row"))
        rows.select("row.*").createOrReplaceTempView(topic)
    table = f"stock.bench.outcome{round + 100}"
    joined = session.sql(work["query"])
    session.sql(f"CREATE TABLE {table} ({', '.join(' '.join(column) for column in joined.dtypes)}) USING iceberg")
    seconds = timed(lambda: drain(joined.writeStream.format("iceberg"), table).toTable(table).awaitTermination())
    location = spark.sql(f"SELECT max_by(file, timestamp) FROM {table}.metadata_log_entries").first()[0]
    report("Structured Streaming", round, seconds, table=location)
    # The state of a query that has ended would otherwise fill the heap for the runs that follow.
    spark._jvm.org.apache.spark.sql.execution.streaming.state.StateStore.stop()


def join(sides):
    for topic, columns in work["topics"].items():
        spark.sql(f"""CREATE SOURCE {topic} ({columns}) WITH (connector = 'kafka', topic = '{topic}',
            properties.bootstrap.server = '{work['broker']}', scan.startup.mode = 'earliest') FORMAT PLAIN ENCODE JSON""")
    for round in rounds:
        for side in sides:
            side(round)


def accounts(ids, version):
    noise = F.xxhash64("id", F.lit(version))
    return ids.select(
        "id",
        F.concat(F.lit("holder-"), F.pmod(noise, F.lit(5_000_000))).alias("holder"),
        F.concat(F.lit("branch-"), F.pmod(noise, F.lit(500))).alias("branch"),
        F.pmod(noise, F.lit(10_000_000)).cast("decimal(12, 2)").alias("balance"),
        F.timestamp_seconds(F.pmod(noise, F.lit(86_400)) + 1_700_000_000).alias("changed_at"),
        F.lit(version).alias("version"),
    )


def merge_into(table):
    def merge(batch, _):
        batch.createOrReplaceTempView("changes")
        batch.sparkSession.sql(f"""MERGE INTO {table} t USING changes c ON t.id = c.id
            WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""")

    return lambda writer: writer.foreachBatch(merge)


def digest(rows):
    return tuple(rows.select(F.count("*"), F.bit_xor(F.xxhash64("*"))).first())


def upsert():
    size, batch_rows, batches = work["tableRows"], work["batchRows"], work["batches"]
    base = accounts(spark.range(size, numPartitions=8), 0)
    sides = {
        "Freshet": ("freshet", "merge-on-read", lambda table: lambda w: w.format("freshet").options(table=table, key="id")),
        "MERGE INTO": ("cow", "copy-on-write", merge_into),
        "MERGE INTO, merge-on-read": ("mor", "merge-on-read", merge_into),
    }
    for name, mode, _ in sides.values():
        base.writeTo(f"stock.bench.{name}").tableProperty("write.merge.mode", mode).create()
    version = 0
    for round in rounds:
        for _ in range(batches):
            version += 1
            # One id from each stretch of the table, and a tenth from beyond it, so no batch repeats a key.
            stride = size * 11 // 10 // batch_rows
            ids = spark.range(batch_rows, numPartitions=1).selectExpr(
                f"id * {stride} + pmod(xxhash64(id, {version}), {stride}) AS id"
            )
            accounts(ids, version).write.mode("append").parquet(f"{folder}/changes")
        for side, (name, _, sink) in sides.items():
            changes = spark.readStream.schema(base.schema).option("maxFilesPerTrigger", 1).parquet(f"{folder}/changes")
            writer = drain(sink(f"stock.bench.{name}")(changes.writeStream), name)
            report(side, round, timed(lambda: writer.start().awaitTermination()))
    changes = spark.read.parquet(f"{folder}/changes")
    latest = changes.join(changes.groupBy("id").agg(F.max("version").alias("version")), ["id", "version"])
    expected = digest(base.join(F.broadcast(latest.select("id")), "id", "left_anti").unionByName(latest))
    for side, (name, _, _) in sides.items():
        if digest(spark.table(f"stock.bench.{name}")) != expected:
            sys.exit(f"{side} committed a wrong result")


parts = {
    "join": lambda: join([join_by_freshet, join_by_stock]),
    "executors": lambda: join([join_by_freshet]),
    "upsert": upsert,
}
parts[work["part"]]()
