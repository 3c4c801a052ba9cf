package io.freshet.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.testing.LogisticsArticle;
import io.freshet.testing.RestCatalogService;
import io.freshet.testing.Services;
import io.freshet.testing.SparkInstallation;
import io.freshet.testing.TrinoService;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The logistics article's statements, with only addresses and credentials changed, on Kafka, MinIO and a REST catalog. */
final class LogisticsCase implements AutoCloseable {
    private static final String TABLE = "logistics_joined_iceberg";
    private static final String SUMMARY =
            "SELECT count(*), sum(cost_usd), count(DISTINCT shipment_id), max(driver_name) FROM %s.public." + TABLE;

    private final SparkSql spark;
    private final String run = Services.uniqueName();
    private final RestCatalogService rest = Services.restCatalog();
    private final LogisticsArticle article = new LogisticsArticle();

    LogisticsCase(SparkSql spark) throws IOException {
        this.spark = spark;
    }

    /** Runs the statements on half the events, adds the rest, and compares each view with Spark's answer from files. */
    void play() throws IOException {
        article.publish(true);
        for (String statement : article.statements()) {
            List<String> rows = spark.run(article.addressed(statement, rest.options()));
            if (statement.startsWith("INSERT")) {
                assertThat(rows).singleElement().asString().contains("sink");
                assertThat(spark.error(statement)).contains("sink");
            }
        }
        article.publish(false);
        spark.run("FLUSH");
        assertThat(spark.run("SELECT count(*) FROM freshet.public.trucks"))
                .containsExactly(
                        Integer.toString(LogisticsArticle.events("trucks").size()));
        article.sources()
                .forEach(source -> spark.run("CREATE TEMPORARY VIEW %s (%s) USING json OPTIONS (path '%s')"
                        .formatted(
                                source.group(1),
                                source.group(2).replace("varchar", "string").replace("timestamptz", "timestamp"),
                                LogisticsArticle.file(source.group(3)))));
        for (String view : List.of("logistics_joined_mv", "truck_fleet_overview")) {
            String query = article.queryOf(view);
            assertThat(spark.assertSame(view, query)).isNotEmpty();
            assertThat(spark.typesOf("SELECT * FROM " + view)).isEqualTo(spark.typesOf(query));
        }
        spark.assertSame(TABLE, "SELECT * FROM logistics_joined_mv");
        article.sources().forEach(source -> spark.run("DROP VIEW " + source.group(1)));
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
    void readInTrino() throws IOException, SQLException {
        Map<String, String> s3 = Services.s3().options();
        try (Closeable up = TrinoService.shared().keepUp();
                Connection trino = TrinoService.shared().connect("public");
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
        article.sources().forEach(source -> spark.run("DROP SOURCE IF EXISTS " + source.group(1) + " CASCADE"));
        spark.run("SET iceberg_engine_connection = DEFAULT");
    }
}
