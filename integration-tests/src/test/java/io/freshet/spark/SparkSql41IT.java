package io.freshet.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.freshet.testing.ManualPage;
import io.freshet.testing.Services;
import io.freshet.testing.SparkInstallation;
import io.freshet.testing.Tpch;
import io.freshet.usecases.UseCases;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Order(1)
class SparkSql41IT extends SparkSqlTests {
    @Override
    SparkInstallation installation() {
        return Services.spark41();
    }

    @ParameterizedTest
    @ValueSource(strings = {"lakehouse", "warehouse", "payments", "sensors"})
    @Tag(Services.LONG)
    void anArticleRunsAsWritten(String name) throws Exception {
        spark.run("CREATE SCHEMA freshet." + name);
        spark.run("USE freshet." + name);
        try {
            new UseCases(spark::run, spark::run).play(name);
        } finally {
            spark.run("USE spark_catalog.default");
        }
    }

    @Test
    void theManualsExamplesRun() throws IOException {
        spark.run("CREATE SCHEMA freshet.manual");
        spark.run("USE freshet.manual");
        try {
            assertThat(ManualPage.read("docs/spark.md", "").statements().stream()
                            .map(spark::run))
                    .last()
                    .isEqualTo(List.of("Ada\t27.00"));
            spark.run("VACUUM FULL orders");
            assertThat(spark.run("SELECT sum(amount) FROM orders")).containsExactly("27.00");
            assertThat(spark.run("SELECT count(*) FROM freshet.manual.orders.files"))
                    .containsExactly("1");
            spark.run("DROP MATERIALIZED VIEW spend");
        } finally {
            spark.run("USE spark_catalog.default");
        }
    }

    @Test
    @Tag(Services.LONG)
    void theTpchQueriesEqualSparksAnswersAfterChanges() throws IOException {
        spark.run("CREATE SCHEMA freshet.tpch");
        spark.run("USE freshet.tpch");
        try {
            for (String table : Tpch.TABLES) {
                String columns = Tpch.columns(table, "STRING");
                spark.run("CREATE OR REPLACE TEMPORARY VIEW generated (%s) USING json OPTIONS (path '%s')"
                        .formatted(columns, Tpch.write(table, 0.002, folder)));
                spark.run("CREATE TABLE " + table + " USING iceberg AS SELECT * FROM generated");
            }
            Map<String, String> queries =
                    Maps.transformValues(Tpch.queries(), query -> query.replaceAll("(?i)decimal '(.*?)'", "$1"));
            spark.run("SET background_ddl = true");
            queries.forEach((name, query) -> spark.run("CREATE MATERIALIZED VIEW " + name + " AS " + query));
            spark.run("FLUSH");
            Tpch.ROUNDS.forEach(round -> round.forEach(spark::run));
            spark.run("FLUSH");
            assertThat(queries.entrySet())
                    .filteredOn(query ->
                            !spark.assertSame(query.getKey(), query.getValue()).isEmpty())
                    .hasSizeGreaterThan(15);
            queries.keySet().forEach(name -> spark.run("DROP MATERIALIZED VIEW " + name));
        } finally {
            spark.run("SET background_ddl = DEFAULT");
            spark.run("USE spark_catalog.default");
        }
    }
}
