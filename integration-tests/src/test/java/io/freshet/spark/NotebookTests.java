package io.freshet.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.node.TextNode;
import io.freshet.testing.SparkInstallation;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Freshet from one version's PySpark, with Kryo, on a JDBC catalog that Spark's settings describe. Each cell asserts in Python. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class NotebookTests {
    private SparkProcess python;

    abstract SparkInstallation installation();

    @BeforeAll
    void start(@TempDir Path folder) throws IOException {
        List<String> arguments = new ArrayList<>(installation().withFreshet());
        Stream.of(
                        "spark.serializer=org.apache.spark.serializer.KryoSerializer",
                        "spark.sql.catalog.lake=org.apache.iceberg.spark.SparkCatalog",
                        "spark.sql.catalog.lake.catalog-impl=org.apache.iceberg.jdbc.JdbcCatalog",
                        "spark.sql.catalog.lake.uri=jdbc:sqlite:" + folder.resolve("lake.db"),
                        "spark.sql.catalog.lake.jdbc.busy_timeout=20000",
                        "spark.sql.catalog.lake.warehouse=" + folder.resolve("lake"),
                        "spark.sql.catalog.lake.cache-enabled=false",
                        "spark.freshet.catalog=lake",
                        "spark.freshet.maintain=true")
                .forEach(setting -> arguments.addAll(List.of("--conf", setting)));
        ProcessBuilder command = installation().command(List.of(), folder, 0, arguments);
        String options =
                command.command().stream().map(word -> "'" + word + "'").collect(Collectors.joining(" "));
        command.environment().put("PYSPARK_SUBMIT_ARGS", options + " pyspark-shell");
        python = new SparkProcess(command.command(
                installation().python().toString(),
                SparkInstallation.PROJECT
                        .resolve("integration-tests/src/test/resources/spark/notebook.py")
                        .toString()));
        output("pass");
    }

    @AfterAll
    void stop() {
        if (python != null) {
            python.close();
        }
    }

    private List<String> output(String code) {
        python.send(new TextNode(code).toString());
        return python.readUntil("end of the cell"::equals);
    }

    private void cell(String code) {
        assertThat(String.join("\n", output(code))).doesNotContain("Traceback");
    }

    @Test
    void anAppendIsTakenOnceThoughItsBatchRunsAgain() {
        cell("""
                clicks = spark.readStream.schema("id INT, page STRING").json
                drop("clicks", [{"id": n, "page": f"p{n % 3}"} for n in range(10)])
                append = lambda: drain(clicks("clicks").writeStream.format("freshet").option("table", "clicks"), "clicks.log")
                append()
                spark.sql("CREATE MATERIALIZED VIEW pages AS SELECT page, count(*) AS n FROM clicks GROUP BY page")
                # As after a kill between the table's commit and Spark's.
                for name in os.listdir("clicks.log/commits"):
                    os.remove("clicks.log/commits/" + name)
                drop("clicks", [{"id": 0, "page": "p0"}])
                append()
                same(rows("SELECT count(*) FROM lake.public.clicks"), [(11,)])
                same(rows("SELECT * FROM pages"), [("p0", 5), ("p1", 3), ("p2", 3)])
                spark.sql("DROP TABLE clicks CASCADE")
                """);
    }

    @Test
    void aStreamOfASubscriptionGoesOnFromItsCheckpoint() {
        cell("""
                spark.sql("CREATE TABLE seats (id INT PRIMARY KEY, taken BOOLEAN)")
                spark.sql("CREATE SUBSCRIPTION bookings FROM seats WITH (retention = '1h')")
                seen = []
                def follow():
                    changes = spark.readStream.format("freshet").load("bookings").select("op", "id", "taken")
                    drain(changes.writeStream.foreachBatch(lambda batch, _: seen.extend(map(tuple, batch.collect()))), "bookings.log")
                spark.sql("INSERT INTO seats VALUES (1, false)")
                follow()
                first = rows("SELECT max(rw_epoch) FROM bookings")[0][0]
                spark.sql("INSERT INTO seats VALUES (1, true)")
                follow()
                same(seen, [("Insert", 1, False), ("UpdateDelete", 1, False), ("UpdateInsert", 1, True)])
                same(spark.read.format("freshet").option("afterEpoch", first).load("bookings").count(), 2)
                spark.sql("DROP TABLE seats CASCADE")
                """);
    }

    @Test
    void anUpsertKeepsTheLastRowOfEachKeyAndHonoursDeletes() {
        cell("""
                import random
                dice, model = random.Random(4), {}
                for batch in range(3):
                    changes = [{"shop": dice.choice("ab"), "item": dice.randrange(40), "stock": dice.randrange(999),
                                "op": dice.choice(["insert", "U", "delete"])} for _ in range(120)]
                    drop("stock", changes)
                    time.sleep(0.01)
                    for change in changes:
                        model[change["shop"], change["item"]] = None if change["op"] == "delete" else change["stock"]
                stock = spark.readStream.schema("shop STRING, item INT, stock LONG, op STRING").option("maxFilesPerTrigger", 1).json("stock")
                upsert = lambda table, key: stock.writeStream.format("freshet").options(table=table, key=key, operation="op")
                drain(upsert("shops.stock", "shop, item"), "stock.log")
                same(rows("SELECT * FROM lake.shops.stock"), sorted(((*key, n) for key, n in model.items() if n is not None), key=repr))
                same(rows("SELECT DISTINCT content FROM lake.shops.stock.files"), [(0,), (1,)])
                fails(lambda: drain(upsert("shops.stock", "item"), "other.log"), "the table's own key, shop, item")
                fails(lambda: drain(upsert("shops.other", "itme"), "typo.log"), 'did you mean "item"')
                drop("stock", [{"shop": "a", "item": 1, "op": "truncate"}])
                fails(lambda: drain(upsert("shops.stock", "shop, item"), "stock.log"), "not 'truncate'")
                """);
    }

    @Test
    void anAggregateInUpdateModeReachesIcebergAndAViewsChangesCanBeMirrored() {
        cell("""
                sales = spark.readStream.schema("item INT, price LONG").json
                totals = lambda: drain(sales("sales").groupBy("item").agg({"price": "sum"}).toDF("item", "total").writeStream
                                       .outputMode("update").format("freshet").options(table="totals", key="item"), "sales.log")
                def mirror():
                    spark.sql("FLUSH")
                    (spark.readStream.format("freshet").load("big").writeStream.format("freshet").option("operation", "_op")
                        .option("checkpointLocation", "big.log").trigger(availableNow=True).toTable("freshet.public.copy").awaitTermination())
                spark.sql("CREATE TABLE copy (item INT PRIMARY KEY, total BIGINT)")
                drop("sales", [{"item": n % 5, "price": n} for n in range(20)])
                totals()
                spark.sql("CREATE MATERIALIZED VIEW big AS SELECT * FROM totals WHERE total > 35")
                big = spark.table("big")
                mirror()
                same(rows("SELECT * FROM copy"), [(2, 38), (3, 42), (4, 46)])
                drop("sales", [{"item": 0, "price": 100}, {"item": 3, "price": 1}, {"item": 4, "price": -40}])
                totals()
                same(rows("SELECT * FROM totals"), rows(spark.read.json("sales").groupBy("item").sum("price")))
                mirror()
                same(rows("SELECT * FROM copy"), [(0, 130), (2, 38), (3, 43)])
                same(big.agg({"total": "max"}).first()[0], 130)
                spark.sql("DROP TABLE totals CASCADE")
                """);
    }

    @Test
    void sparksOwnParametersAndErrorsAreUntouched() {
        cell("""
        from pyspark.errors import AnalysisException, ParseException
        same(rows(spark.sql("SELECT :n + 1", args={"n": 41})), [(42,)])
        for text, kind in (("CREATE TABLE t (id INT,, x)", ParseException), ("CREATE SOURCE s", AnalysisException)):
            try:
                spark.sql(text)
                assert False, text
            except kind as error:
                same(type(error).__name__, kind.__name__)
        """);
    }

    @Test
    void aFilterOnAViewReadsOnlyTheFilesThatMayMatch() {
        cell("""
        spark.sql("CREATE TABLE visits (id SMALLINT, day DATE, at TIMESTAMP_NTZ, site VARCHAR)")
        visit = "INSERT INTO visits SELECT id, date_add(DATE '2024-01-01', int(id % 4)), make_timestamp_ntz(2024, 1, 1, id % 4, 0, 0), 's' || id % 4 FROM range({})"
        spark.sql(visit.format(12))
        spark.sql("CREATE MATERIALIZED VIEW daily WITH (partitioning = 'day') AS SELECT * FROM visits")
        spark.sql("FLUSH")
        files = lambda where: spark.table("daily").where(where).rdd.getNumPartitions()
        filters = ["day = DATE '2024-01-02'", "at > TIMESTAMP_NTZ '2024-01-01 02:30:00'", "site IN ('s0', 's9') OR id > 10"]
        assert all(files(where) < files("true") for where in filters), [files(where) for where in filters + ["true"]]
        spark.sql(visit.format(20))
        for where in filters:
            same(rows("SELECT * FROM daily WHERE " + where), rows("SELECT * FROM visits WHERE " + where))
        spark.sql("DROP TABLE visits CASCADE")
        """);
    }

    @Test
    void whatWouldLoseOrMisreadRowsIsRefused() {
        cell("""
        run = lambda text: lambda: spark.sql(text)
        spark.sql("CREATE TABLE kept (id INT PRIMARY KEY)")
        spark.sql("CREATE TABLE freshet.public.plain USING iceberg AS SELECT 7 AS id")
        fails(run("CREATE OR REPLACE TABLE freshet.public.kept AS SELECT 1 AS id"), 'cannot replace table "kept"')
        fails(run("REPLACE TABLE freshet.public.plain USING iceberg AS SELECT int(raise_error('boom')) AS id"), "boom")
        spark.sql("CREATE OR REPLACE TABLE freshet.public.plain USING iceberg AS SELECT id + 1 AS id FROM plain")
        same(rows("SELECT * FROM plain UNION ALL SELECT * FROM kept"), [(8,)])

        spark.sql("CREATE TEMPORARY VIEW kept AS SELECT 1 AS id")
        spark.sql("CREATE TEMPORARY VIEW taken AS SELECT 1 AS id")
        fails(run("CREATE MATERIALIZED VIEW ids AS SELECT id FROM kept"), "write freshet.public.kept")
        fails(run("CREATE TABLE taken (id INT PRIMARY KEY)"), "write freshet.public.taken")
        spark.sql("CREATE MATERIALIZED VIEW ids AS SELECT id FROM freshet.public.kept")

        spark.sql("CREATE TABLE filled (id INT) ENGINE = iceberg")
        for text in ("INSERT INTO TABLE filled SELECT * FROM ids", "FROM ids INSERT INTO filled SELECT *",
                     "WITH c AS (SELECT * FROM ids) INSERT INTO filled SELECT * FROM c"):
            fails(run(text), "must start with INSERT INTO filled")

        counts = spark.readStream.format("rate").load().groupBy("value").count().writeStream.outputMode("update")
        fails(lambda: drain(counts.format("freshet").option("table", "counts"), "counts.log"), 'needs the option "key"')
        spark.sql("DROP TABLE freshet.public.kept CASCADE")
        spark.sql("DROP TABLE IF EXISTS absent CASCADE")
        """);
    }

    @Test
    void aRowThatMovesBetweenPartitionsIsDeletedBeforeItIsInserted() {
        cell("""
        spark.sql("CREATE TABLE freshet.public.jobs (id INT, status STRING) USING iceberg PARTITIONED BY (status)")
        spark.sql("INSERT INTO jobs VALUES (1, 'new'), (2, 'new'), (3, 'paid'), (4, 'paid')")
        follow = lambda: drain(spark.readStream.format("freshet").load("jobs").writeStream.format("freshet")
                               .options(table="jobs_copy", key="id", operation="_op"), "jobs.log")
        follow()
        spark.sql("UPDATE jobs SET status = 'done' WHERE id = 1")
        follow()
        same(rows("SELECT * FROM jobs_copy"), [(1, "done"), (2, "new"), (3, "paid"), (4, "paid")])
        """);
    }

    @Test
    void aViewCallsAPythonFunction() {
        cell("""
        spark.udf.register("initials", lambda name: "".join(part[0] for part in name.split(" ")), "string")
        spark.sql("CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR)")
        spark.sql("INSERT INTO people VALUES (1, 'Ada Lovelace'), (2, 'Alan Lee'), (3, 'Grace Hopper'), (4, NULL)")
        spark.sql("CREATE MATERIALIZED VIEW monograms AS SELECT initials(name) AS m, count(*) AS n FROM people GROUP BY 1")
        spark.sql("DELETE FROM people WHERE id = 3")
        same(rows("SELECT * FROM monograms"), [("AL", 2), (None, 1)])
        assert "has no attribute 'split'" in rows("SELECT reason FROM system.errors WHERE relation_name = 'monograms'")[0][0]
        spark.sql("DROP TABLE people CASCADE")
        """);
    }

    @Test
    void thePipelineIsAStreamingQueryWithProgressAndTriggers() {
        cell("""
                from pyspark.sql.streaming import StreamingQueryListener
                heard = []
                class Listener(StreamingQueryListener):
                    def onQueryStarted(self, event): pass
                    def onQueryTerminated(self, event): pass
                    def onQueryProgress(self, event): heard.append((event.progress.name, event.progress.numInputRows))
                spark.streams.addListener(Listener())
                pipelines = lambda: [query for query in spark.streams.active if query.name == "freshet"]
                committed = lambda: rows("SELECT n FROM lake.public.pings_seen")
                ping = lambda count: drop("pings", [{"id": 1}] * count)
                ping(3)
                spark.sql(f"CREATE SOURCE pings (id INT) WITH (connector = 'file', path = '{os.getcwd()}/pings') FORMAT PLAIN ENCODE JSON")
                spark.sql("CREATE MATERIALIZED VIEW pings_seen AS SELECT count(*) AS n FROM pings")
                same(len(pipelines()), 1)
                ping(77)
                eventually(lambda: ("freshet", 77) in heard)

                spark.sql("SET spark.freshet.trigger = 1s")
                same(rows("SELECT * FROM pings_seen"), [(80,)])
                ping(20)
                eventually(lambda: committed() == [(100,)])

                spark.sql("SET spark.freshet.trigger = available-now")
                spark.sql("FLUSH")
                same(pipelines(), [])
                ping(11)
                spark.sql("AWAIT")
                same(committed(), [(111,)])
                eventually(lambda: ("freshet", 11) in heard)

                spark.sql("RESET spark.freshet.trigger")
                ping(1)
                spark.sql("FLUSH")
                # With a file in place of its log, the query fails, and another takes over unasked.
                failing = pipelines()[0]
                log = failing._jsq.streamingQuery().resolvedCheckpointRoot().replace("file:", "") + "/offsets"
                os.rename(log, log + ".old")
                open(log, "w").close()
                ping(55)
                eventually(lambda: failing.exception() is not None)
                ping(45)
                eventually(lambda: any(query.id != failing.id for query in pipelines()))
                import threading
                threading.Timer(1, pipelines()[0].stop).start()
                spark.sql("AWAIT")
                same(pipelines(), [])
                ping(1)
                spark.sql("FLUSH")
                same(committed(), [(213,)])
                spark.sql("DROP SOURCE pings CASCADE")
                """);
    }
}
