package io.freshet.sql.parser;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.sql.Dialect;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.RowFormat;
import io.freshet.sql.statement.Statement;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class DefinitionTextTest {
    private static final DefinitionText SOURCE = text("""
            CREATE SOURCE s (a STRUCT<b INT, c STRUCT<d INT, e INT>>, b DECIMAL(4, 2)) -- b, (
            WITH (x.y = 'a, b)', 'z' = 1) FORMAT PLAIN ENCODE AVRO (r = 'old')""");

    @Test
    void changesOptionsWhereTheyStand() {
        assertThat(SOURCE.withOption("r", "it's")
                        .withOption("New", "2")
                        .withoutOption("x.y")
                        .text())
                .endsWith("WITH ('z' = 1, 'New' = '2') FORMAT PLAIN ENCODE AVRO (r = 'it''s')");
        assertThat(text("CREATE SINK k AS WITH q AS (SELECT a = 1) SELECT * FROM q WITH (a = 2)")
                        .withOption("a", "3")
                        .text())
                .isEqualTo("CREATE SINK k AS WITH q AS (SELECT a = 1) SELECT * FROM q WITH (a = '3')");
    }

    @Test
    void addsAndRemovesColumns() {
        assertThat(SOURCE.withoutColumn("b")
                        .withColumn(new Field("order", Type.DATE))
                        .text())
                .startsWith("CREATE SOURCE s (a STRUCT<b INT, c STRUCT<d INT, e INT>>, \"order\" DATE) -- b");
        assertThat(SOURCE.withoutColumn("a").text()).startsWith("CREATE SOURCE s (b DECIMAL(4, 2))");
    }

    @Test
    void knowsASinkOfAllColumns() {
        Map.of(
                        "FROM t",
                        true,
                        "AS SELECT x.*, 1 AS one FROM t x WHERE a > 0",
                        true,
                        "AS SELECT a, b FROM t",
                        false,
                        "AS SELECT * FROM (SELECT a FROM t)",
                        false)
                .forEach((query, all) -> assertThat(
                                text("CREATE SINK k " + query + " WITH (a = 1)").isSinkOfAllColumns(Set.of()))
                        .as(query)
                        .isEqualTo(all));
    }

    private static DefinitionText text(String sql) {
        return new DefinitionText(sql, Dialect.POSTGRES);
    }

    @Test
    void aStatementThatAHostBuildsReadsBackAsItself() {
        Statement.CreateTable built = new Statement.CreateTable(
                new Name("public", "Odd"),
                false,
                Schema.of(new Field("order", Type.INTEGER), new Field("a \"b\"", Type.array(Type.DOUBLE))),
                List.of(0),
                Map.of("connector", "file", "path", "it's", "Odd name", "1"),
                new RowFormat("upsert", "json", Map.of()),
                false);
        for (Dialect dialect : List.of(Dialect.POSTGRES, Dialect.TRINO)) {
            DefinitionText text = DefinitionText.of(built, dialect);
            assertThat(StatementParser.parse(ScriptStatement.of(text.text()), Dialect.POSTGRES, Set.of()))
                    .isEqualTo(built);
        }
    }
}
