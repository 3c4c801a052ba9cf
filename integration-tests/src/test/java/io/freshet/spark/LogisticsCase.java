package io.freshet.spark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.RestCatalogService;
import io.freshet.testing.Services;
import io.freshet.testing.SparkInstallation;
import io.freshet.testing.TrinoService;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Assumptions;

/** The logistics article's statements, with only addresses and credentials changed, on Kafka, MinIO and a REST catalog. */
final class LogisticsCase implements AutoCloseable {
    private static final Path SHARED = SparkInstallation.PROJECT.resolveSibling("shared");
    private static final Pattern STATEMENT = Pattern.compile("(?ms)^(CREATE|SET|INSERT|SELECT) .*?(?=;$)");
    private static final Pattern SOURCE =
            Pattern.compile("(?s)CREATE SOURCE (\\w+) \\((.*?)\\) WITH.*topic = '(\\w+)'");
    private static final String TABLE = "logistics_joined_iceberg";
    private static final String SUMMARY =
            "SELECT count(*), sum(cost_usd), count(DISTINCT shipment_id), max(driver_name) FROM %s.public." + TABLE;

    private final SparkSql spark;
    private final String run = Services.uniqueName();
    private final RestCatalogService rest = Services.restCatalog();
    private final List<String> statements;

    LogisticsCase(SparkSql spark) throws IOException {
        Assumptions.assumeTrue(Files.isDirectory(SHARED), "The use cases are not here");
        this.spark = spark;
        String article = Files.readString(SHARED.resolve("use-cases/logistics.txt"));
        statements = STATEMENT
                .matcher(article.substring(0, article.indexOf("Step 5:")))
                .results()
                .map(MatchResult::group)
                .toList();
    }

    /** Runs the statements on half the events, adds the rest, and compares each view with Spark's answer from files. */
    void play() throws IOException {
        assertThat(statements).hasSize(16);
        publish(true);
        for (String statement : statements) {
            List<String> rows = spark.run(addressed(statement));
            if (statement.startsWith("INSERT")) {
                assertThat(rows).singleElement().asString().contains("sink");
                assertThat(spark.error(statement)).contains("sink");
            }
        }
        publish(false);
        spark.run("FLUSH");
        assertThat(spark.run("SELECT count(*) FROM freshet.public.trucks"))
                .containsExactly(Integer.toString(events("trucks").size()));
        sources()
                .forEach(source -> spark.run("CREATE TEMPORARY VIEW %s (%s) USING json OPTIONS (path '%s')"
                        .formatted(
                                source.group(1),
                                source.group(2).replace("varchar", "string").replace("timestamptz", "timestamp"),
                                file(source.group(3)))));
        for (String view : List.of("logistics_joined_mv", "truck_fleet_overview")) {
            String opening = "CREATE MATERIALIZED VIEW " + view + " AS";
            String query = statements.stream()
                    .filter(text -> text.startsWith(opening))
                    .findFirst()
                    .orElseThrow()
                    .substring(opening.length());
            assertThat(spark.assertSame(view, query)).isNotEmpty();
            assertThat(spark.typesOf("SELECT * FROM " + view)).isEqualTo(spark.typesOf(query));
        }
        spark.assertSame(TABLE, "SELECT * FROM logistics_joined_mv");
        sources().forEach(source -> spark.run("DROP VIEW " + source.group(1)));
    }

    /** Reads the table in a Spark that has only Iceberg's jars. */
    void readInStockSpark(SparkInstallation installation, Path folder) throws IOException {
        Map<String, String> options = new HashMap<>(Services.s3().icebergProperties());
        options.putAll(Map.of(
                "type",
                "rest",
                "uri",
                rest.uri(),
                "client.region",
                options.get("s3.region"),
                "s3.path-style-access",
                "true",
                "http-client.type",
                "apache"));
        List<String> arguments = new ArrayList<>(List.of(
                "--jars",
                installation.icebergRuntime() + "," + SparkInstallation.awsBundle(),
                "--conf",
                "spark.sql.catalog.lake=org.apache.iceberg.spark.SparkCatalog"));
        options.forEach(
                (name, value) -> arguments.addAll(List.of("--conf", "spark.sql.catalog.lake." + name + "=" + value)));
        try (SparkSql stock =
                new SparkSql(installation.command(installation.program("spark-sql"), folder, 0, arguments))) {
            assertThat(stock.run("SELECT * FROM lake.public." + TABLE))
                    .containsExactlyInAnyOrderElementsOf(spark.run("SELECT * FROM " + TABLE));
        }
    }

    /** Reads the table through Trino's own Iceberg connector. */
    void readInTrino() throws SQLException {
        Map<String, String> s3 = Services.s3().options();
        try (Connection trino = TrinoService.shared().connect("public");
                java.sql.Statement statement = trino.createStatement()) {
            statement.execute("""
                    CREATE CATALOG %s USING iceberg WITH ("iceberg.catalog.type" = 'rest', "iceberg.rest-catalog.uri" = '%s',
                      "fs.s3.enabled" = 'true', "s3.endpoint" = '%s', "s3.region" = '%s', "s3.aws-access-key" = '%s',
                      "s3.aws-secret-key" = '%s', "s3.path-style-access" = 'true')""".formatted(
                            run,
                            rest.uri(),
                            s3.get("s3.endpoint"),
                            s3.get("s3.region"),
                            s3.get("s3.access.key"),
                            s3.get("s3.secret.key")));
            ResultSet row = statement.executeQuery(SUMMARY.formatted(run));
            assertThat(row.next()).isTrue();
            assertThat(spark.run(SUMMARY.formatted("freshet")))
                    .containsExactly(
                            String.join("\t", row.getString(1), row.getString(2), row.getString(3), row.getString(4)));
            statement.execute("DROP CATALOG " + run);
        }
    }

    /** The REST catalog is shared, so the table's name must be free for the next run. */
    @Override
    public void close() {
        spark.run("DROP TABLE IF EXISTS " + TABLE + " CASCADE");
        sources().forEach(source -> spark.run("DROP SOURCE IF EXISTS " + source.group(1) + " CASCADE"));
        spark.run("SET iceberg_engine_connection = DEFAULT");
    }

    private String addressed(String statement) {
        String text = statement
                .replace("message_queue:29092", Services.kafka().address())
                .replace("topic = '", "topic = '" + run);
        for (Map.Entry<String, String> option : rest.options().entrySet()) {
            text = text.replaceAll(
                    Pattern.quote(option.getKey()) + " = '.*'", option.getKey() + " = '" + option.getValue() + "'");
        }
        return text;
    }

    private List<MatchResult> sources() {
        return statements.stream()
                .flatMap(statement -> SOURCE.matcher(statement).results())
                .toList();
    }

    private static Path file(String topic) {
        return SHARED.resolve("acceptance/data/logistics/" + topic + ".jsonl.gz");
    }

    private static List<String> events(String topic) throws IOException {
        try (InputStream input = new GZIPInputStream(Files.newInputStream(file(topic)))) {
            return new String(input.readAllBytes(), UTF_8).lines().toList();
        }
    }

    private void publish(boolean firstHalf) throws IOException {
        for (MatchResult source : sources()) {
            List<String> all = events(source.group(3));
            Services.kafka()
                    .send(
                            run + source.group(3),
                            firstHalf ? all.subList(0, all.size() / 2) : all.subList(all.size() / 2, all.size()));
        }
    }
}
