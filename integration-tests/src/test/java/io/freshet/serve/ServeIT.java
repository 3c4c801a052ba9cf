package io.freshet.serve;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Maps;
import io.freshet.engine.Json;
import io.freshet.runtime.Freshet;
import io.freshet.shell.Shell;
import io.freshet.testing.Clients;
import io.freshet.testing.LogisticsArticle;
import io.freshet.testing.Patience;
import io.freshet.testing.PostgresService;
import io.freshet.testing.Services;
import io.freshet.testing.SparkInstallation;
import io.freshet.testing.TrinoService;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One server with its warehouse on S3, and the real programs that people point at it. */
@Timeout(value = 10, unit = TimeUnit.MINUTES)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ServeIT {
    private static final Path EXAMPLES = SparkInstallation.PROJECT.resolve("examples");
    private static final String SUMMARY =
            "SELECT count(*), sum(cost_usd), count(DISTINCT shipment_id) FROM public.logistics_joined_iceberg";

    @TempDir
    static Path home;

    private static ServerProcess server;
    private static boolean hasLogistics;

    @BeforeAll
    static void start() throws IOException {
        Map<String, String> settings = new HashMap<>(Services.s3().options());
        settings.putAll(Map.of(
                "catalog.type",
                "embedded",
                "warehouse.path",
                Services.s3().createBucket() + "/warehouse",
                "checkpoint.interval",
                "1h"));
        Shell.configure(home, settings);
        server = new ServerProcess(home);
    }

    @AfterAll
    static void stop() {
        server.close();
    }

    @Test
    @Order(1)
    void theLogisticsArticleRunsThroughPsql() throws Exception {
        LogisticsArticle article = new LogisticsArticle();
        Map<String, String> catalog = new HashMap<>(Services.s3().options());
        catalog.put("catalog.uri", server.catalog());
        article.publish(true);
        assertThat(server.psql(article.statements().stream()
                        .map(statement -> article.addressed(statement, catalog))
                        .toArray(String[]::new)))
                .hasSizeGreaterThanOrEqualTo(10);
        article.publish(false);
        server.psql("FLUSH");

        try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:")) {
            for (MatchResult source : article.sources()) {
                rows(
                        duckDb,
                        "CREATE VIEW %s AS FROM read_json('%s')"
                                .formatted(source.group(1), LogisticsArticle.file(source.group(3))));
            }
            String joined = "SELECT truck_id, driver_name, shipment_id, route_id, fuel_log_id, cost_usd FROM ";
            assertThat(server.psql(joined + "logistics_joined_iceberg").stream()
                            .sorted()
                            .toList())
                    .isNotEmpty()
                    .isEqualTo(rows(duckDb, joined + "(" + article.queryOf("logistics_joined_mv") + ")").stream()
                            .sorted()
                            .toList());
            String fleet =
                    "SELECT truck_id, total_shipment_weight, total_maintenance_cost, route_id, driver_name FROM ";
            assertThat(server.psql(fleet + "truck_fleet_overview"))
                    .containsExactlyInAnyOrderElementsOf(
                            rows(duckDb, fleet + "(" + article.queryOf("truck_fleet_overview") + ")"));
        }
        assertThat(server.psql("\\dm", "\\dt", "\\d", "\\d trucks", "\\d+ logistics_joined_iceberg", "\\du"))
                .contains(
                        "public|truck_fleet_overview|materialized view|root",
                        "public|logistics_joined_iceberg|table|root",
                        "public|fuel|foreign table|root")
                .anyMatch(line -> line.startsWith("fuel_date|timestamp with time zone|"));
        hasLogistics = true;
    }

    @Test
    @Order(2)
    void stockSparkReadsAndWritesThroughTheCatalog(@TempDir Path folder) throws IOException {
        Assumptions.assumeTrue(hasLogistics, "It reads the article's table");
        SparkInstallation spark = Services.spark35();
        List<String> arguments = new ArrayList<>(List.of(
                "--jars",
                spark.icebergRuntime() + "," + SparkInstallation.awsBundle(),
                "--conf",
                "spark.sql.extensions=org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
                "--conf",
                "spark.sql.defaultCatalog=lakekeeper",
                "--conf",
                "spark.sql.catalog.lakekeeper=org.apache.iceberg.spark.SparkCatalog"));
        Map<String, String> options =
                new HashMap<>(Maps.filterKeys(Services.s3().icebergProperties(), name -> name.startsWith("s3.")));
        options.putAll(Map.of(
                "catalog-impl",
                "org.apache.iceberg.rest.RESTCatalog",
                "uri",
                server.catalog(),
                "warehouse",
                "risingwave-warehouse",
                "io-impl",
                "org.apache.iceberg.aws.s3.S3FileIO"));
        options.forEach((name, value) ->
                arguments.addAll(List.of("--conf", "spark.sql.catalog.lakekeeper." + name + "=" + value)));
        arguments.addAll(
                List.of(
                        "-e",
                        SUMMARY
                                + "; CREATE TABLE public.from_spark USING iceberg AS SELECT 1 AS n; INSERT INTO public.from_spark VALUES (2)"));

        String output = Clients.outputOf(spark.command(spark.program("spark-sql"), folder, 0, arguments));

        assertThat(output.replace('\t', '|').lines()).containsAll(server.psql(SUMMARY));
        assertThat(server.psql("SELECT sum(n) FROM from_spark")).containsExactly("3");
    }

    @Test
    @Order(3)
    void aPythonSubscriberCarriesPyIcebergsWritesToAnotherDatabase() throws Exception {
        String pyIceberg = """
                import json, sys, pyarrow
                from pyiceberg.catalog.rest import RestCatalog
                catalog = RestCatalog("hosted", uri=sys.argv[1], **json.loads(sys.argv[2]))
                def readings(sensors, values):
                    return pyarrow.table({"sensor_id": sensors, "reading": values})
                """;
        String storage = Json.write(Services.s3().icebergProperties());
        Services.python().run(pyIceberg + """
                catalog.create_namespace("db")
                rows = readings([1, 1, 2], [1.0, 3.0, 7.0])
                catalog.create_table("db.sensors_readings", rows.schema).append(rows)
                """, server.catalog(), storage);
        server.psql(
                "CREATE MATERIALIZED VIEW average_sensor_readings AS SELECT sensor_id, avg(reading) AS average_reading FROM db.sensors_readings GROUP BY sensor_id",
                "FLUSH");
        PostgresService postgres = PostgresService.shared();
        String database = postgres.createDatabase();
        try (Connection target = postgres.connect(database)) {
            rows(
                    target,
                    "CREATE TABLE average_sensor_readings (sensor_id BIGINT PRIMARY KEY, average_reading DOUBLE PRECISION)");
            String address = "host=%s port=%d dbname=%s user=%s password=%s"
                    .formatted(
                            postgres.host(), postgres.port(), database, PostgresService.USER, PostgresService.PASSWORD);
            Process subscriber = Clients.PSYCOPG
                    .command(EXAMPLES.resolve("subscriber.py").toString(), server.postgres(), address)
                    .redirectError(ProcessBuilder.Redirect.INHERIT)
                    .start();
            try {
                Callable<List<String>> copy = () -> {
                    assertThat(subscriber.isAlive()).as("the subscriber runs").isTrue();
                    return rows(target, "SELECT * FROM average_sensor_readings ORDER BY 1");
                };
                await(copy, List.of("1|2", "2|7"));
                String read = Services.python().run(pyIceberg + """
                        print(sorted(catalog.load_table("public.average_sensor_readings").scan().to_arrow()["average_reading"].to_pylist()))
                        catalog.load_table("db.sensors_readings").overwrite(readings([1, 3], [8.0, 0.5]), "sensor_id = 2")
                        """, server.catalog(), storage);
                assertThat(read.strip()).isEqualTo("[2.0, 7.0]");
                server.psql("FLUSH");
                await(copy, List.of("1|4", "3|0.5"));
            } finally {
                subscriber.destroyForcibly();
            }
        }
    }

    @Test
    @Order(4)
    void psycopg2RunsQueriesWithParameters() throws IOException {
        String output = Clients.PSYCOPG.run("-c", """
                import datetime, decimal, sys, psycopg2
                row = (7, "O'Neil \\\\ %s", decimal.Decimal("1.50"), datetime.datetime(2030, 1, 2, 3, 4, 5, 6, datetime.timezone.utc),
                       datetime.timedelta(days=1, seconds=2), [1, None], True, None)
                with psycopg2.connect(sys.argv[1]) as connection, connection.cursor() as sql:
                    sql.execute("SELECT %s, %s, %s, %s, %s, %s, %s, %s, %s", row + (b"\\0\\xff",))
                    *values, binary = sql.fetchone()
                    assert tuple(values) == row and bytes(binary) == b"\\0\\xff", values
                    sql.execute("CREATE TABLE people (id INT PRIMARY KEY, name VARCHAR)")
                    sql.executemany("INSERT INTO people VALUES (%s, %s)", [row[:2], (8, None)])
                    sql.execute("SELECT name FROM people WHERE id = ANY(%(ids)s) AND id IN %(more)s", {"ids": [7, 8], "more": (7, 9)})
                    print(sql.rowcount, *sql.fetchone())
                    try:
                        sql.execute("SELECT * FROM nowhere")
                    except psycopg2.errors.UndefinedTable as error:
                        print(error.diag.statement_position)
                """, server.postgres());
        assertThat(output.lines()).containsExactly("1 O'Neil \\ %s", "15");
    }

    @Test
    @Order(5)
    void stockTrinoReadsAndWritesThroughTheCatalog() throws Exception {
        Map<String, String> s3 = Services.s3().options();
        String catalog = Services.uniqueName();
        try (AutoCloseable up = TrinoService.shared().keepUp();
                Connection trino = TrinoService.shared().connect("public")) {
            rows(trino, """
                    CREATE CATALOG %s USING iceberg WITH ("iceberg.catalog.type" = 'rest', "iceberg.rest-catalog.uri" = '%s',
                      "fs.s3.enabled" = 'true', "s3.endpoint" = '%s', "s3.region" = '%s', "s3.aws-access-key" = '%s',
                      "s3.aws-secret-key" = '%s', "s3.path-style-access" = 'true')""".formatted(
                            catalog,
                            server.catalog(),
                            s3.get("s3.endpoint"),
                            s3.get("s3.region"),
                            s3.get("s3.access.key"),
                            s3.get("s3.secret.key")));
            rows(trino, "CREATE SCHEMA " + catalog + ".trino");
            rows(trino, "CREATE TABLE " + catalog + ".trino.t AS SELECT * FROM (VALUES 1, 2, 4) t (n)");
            server.psql("CREATE MATERIALIZED VIEW trino.total AS SELECT sum(n) AS total FROM trino.t");
            rows(trino, "DELETE FROM " + catalog + ".trino.t WHERE n = 2");
            assertThat(server.psql("SELECT * FROM trino.total", "FLUSH")).containsExactly("5");
            assertThat(rows(trino, "SELECT * FROM " + catalog + ".trino.total")).containsExactly("5");
            rows(trino, "DROP CATALOG " + catalog);
        }
    }

    @Test
    @Order(6)
    void promtoolAcceptsTheMetricsTheRulesAndTheDashboardsQueries() throws IOException, SQLException {
        server.psql(
                "CREATE TABLE counted (n INT)",
                "CREATE MATERIALIZED VIEW \"a \"\"quoted\"\" \\ name\" AS SELECT * FROM counted");
        PostgresService postgres = PostgresService.shared();
        String database = postgres.createDatabase();
        Path metrics = home.resolve("metrics.txt");
        try (Connection upstream = postgres.connect(database)) {
            rows(upstream, "CREATE TABLE followed (n INT PRIMARY KEY); INSERT INTO followed VALUES (1)");
            server.psql(
                    "CREATE SOURCE upstream WITH (connector = 'postgres-cdc', hostname = '%s', port = '%d', username = '%s', password = '%s', database.name = '%s')"
                            .formatted(
                                    postgres.host(),
                                    postgres.port(),
                                    PostgresService.USER,
                                    PostgresService.PASSWORD,
                                    database),
                    "CREATE TABLE followed (n INT PRIMARY KEY) FROM upstream TABLE 'public.followed'");
            try (InputStream scraped = server.page("/metrics").toURL().openStream()) {
                Files.copy(scraped, metrics);
            }
            server.psql("DROP SOURCE upstream CASCADE");
        }
        assertThat(metrics).content().containsPattern("(?m)^freshet_relation_slot_bytes\\{.*\"upstream\".* [1-9]");
        Clients.outputOf(Clients.PROMTOOL.command("check", "metrics").redirectInput(metrics.toFile()));

        Path alerts = EXAMPLES.resolve("monitoring/alerts.yml");
        List<String> queries = new ObjectMapper()
                .readTree(EXAMPLES.resolve("monitoring/dashboard.json").toFile())
                .findValuesAsText("expr");
        List<Map<String, String>> rules = IntStream.range(0, queries.size())
                .mapToObj(index -> Map.of(
                        "record", "panel" + index, "expr", queries.get(index).replace("$__rate_interval", "1m")))
                .toList();
        Path panels = Files.writeString(
                home.resolve("panels.yml"),
                Json.write(Map.of("groups", List.of(Map.of("name", "panels", "rules", rules)))));
        assertThat(Clients.PROMTOOL.run("check", "rules", alerts.toString(), panels.toString()))
                .contains("SUCCESS: 7 rules", "SUCCESS: 17 rules");

        // Only a source with a watermark has that one.
        assertThat(Pattern.compile("freshet_\\w+")
                        .matcher(Files.readString(alerts) + queries)
                        .results()
                        .map(MatchResult::group))
                .filteredOn(name -> !name.equals("freshet_relation_watermark_timestamp_seconds"))
                .allSatisfy(name -> assertThat(metrics).content().containsPattern("(?m)^" + name + "[ {]"));
    }

    @Test
    @Order(7)
    void theLogIsEmptyWhileAllIsWell() throws IOException {
        assertThat(server.log()).isEmpty();
    }

    @Test
    @Order(8)
    void thePageDrawsTheGraphAndKeepsUsersTextAsText(@TempDir Path folder) throws Exception {
        Path events = Files.writeString(folder.resolve("events.jsonl"), "{\"n\": 1}\n");
        server.psql(
                "CREATE SOURCE strict (n INT) WITH (connector = 'file', path = '" + events
                        + "', on_error = 'fail') FORMAT PLAIN ENCODE JSON",
                "CREATE MATERIALIZED VIEW \"<img src=x id=name>\" AS SELECT * FROM strict");
        Files.writeString(events, "{\"n\": \"<img src=x id=value>\"}\n", StandardOpenOption.APPEND);
        await(() -> server.psql("SELECT status FROM system.relations WHERE name = 'strict'"), List.of("failing"));

        ProcessBuilder chromium = Clients.CHROMIUM.command(
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + folder.resolve("profile"),
                "--virtual-time-budget=1500",
                "--dump-dom",
                server.page("/").toString());
        if (System.getProperty("user.name").equals("root")) {
            chromium.command().add("--no-sandbox");
        }
        String page = Clients.outputOf(chromium);

        assertThat(page)
                .doesNotContain("<img")
                .contains(
                        "<h3>&lt;img src=x id=name&gt;</h3>",
                        "&lt;img src=x id=value&gt;",
                        ">2 failing<",
                        ">rows/s</dt>",
                        ">lag</dt>")
                .containsPattern("<path d=\"M\\d");
        assertThat(page.indexOf("<h3>strict</h3>")).isPositive().isLessThan(page.indexOf("<h3>&lt;img"));
        server.psql("DROP SOURCE strict CASCADE");
    }

    @Test
    @Order(9)
    void sigtermCommitsTheTailAndFreesTheLease() throws Exception {
        server.psql(
                "CREATE TABLE last (n INT)",
                "CREATE MATERIALIZED VIEW last_total AS SELECT sum(n) FROM last",
                "FLUSH",
                "INSERT INTO last VALUES (42)");
        assertThat(server.psql("SELECT * FROM last_total")).containsExactly("42");

        assertThat(server.terminate()).as(server.log()).isZero();

        Map<String, String> reading = new HashMap<>(io.freshet.runtime.Settings.read(home));
        reading.put("maintain", "false");
        try (Freshet reader = Freshet.open(io.freshet.runtime.Settings.of(home, reading))) {
            assertThat(reader.report().maintained()).isFalse();
            assertThat(reader.newSession().execute("SELECT * FROM last_total").text(ZoneOffset.UTC))
                    .containsExactly(List.of("42"));
            assertThat(reader.lake()
                            .load(TableIdentifier.of("public", "last_total"))
                            .orElseThrow()
                            .snapshots())
                    .hasSize(2);
        }
    }

    private static void await(Callable<List<String>> actual, List<String> expected) throws Exception {
        Patience.until(() -> assertThat(actual.call()).isEqualTo(expected));
    }

    /** A statement's rows, as psql prints them. */
    private static List<String> rows(Connection connection, String sql) throws SQLException {
        List<String> rows = new ArrayList<>();
        try (Statement statement = connection.createStatement()) {
            ResultSet result = statement.execute(sql) ? statement.getResultSet() : null;
            while (result != null && result.next()) {
                List<String> values = new ArrayList<>();
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    values.add(Objects.requireNonNullElse(result.getString(column), ""));
                }
                rows.add(String.join("|", values));
            }
        }
        return rows;
    }
}
