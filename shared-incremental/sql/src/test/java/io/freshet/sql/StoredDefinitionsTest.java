package io.freshet.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.plan.PlanNode;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoredDefinitionsTest {
    private Database database;

    @BeforeEach
    void load(@TempDir Path scratch) throws IOException {
        database = new Database(scratch);
        Database.script("tables.sql").forEach(database::execute);
    }

    @Test
    void aViewKeepsItsDialectItsSchemaAndItsColumnNames() {
        StoredText half = new StoredText("SELECT y / 2, k FROM b", Dialect.SPARK, "public", ZoneOffset.UTC);
        database.define("other.half", new StoredQuery(half, List.of("h", "k")));

        assertThat(database.query("WITH b AS (SELECT 1) SELECT half.h, 5 / 2 FROM other.half WHERE k = 1"))
                .hasToString("[[2.5, 2]]");
    }

    @Test
    void aViewFromAnotherZoneIsRefusedOnlyIfItDependsOnTheZone() {
        ZoneId zone = ZoneId.of("Asia/Tokyo");
        database.define(
                "public.ids",
                new StoredQuery(new StoredText("SELECT id FROM sale", Dialect.POSTGRES, "public", zone), List.of()));
        database.define(
                "public.times",
                new StoredQuery(
                        new StoredText("SELECT sold::TIMESTAMPTZ FROM sale", Dialect.POSTGRES, "public", zone),
                        List.of()));

        assertThat(database.query("TABLE ids")).hasSize(7);
        assertThatThrownBy(() -> database.query("TABLE times")).hasMessageContaining("in the zone Asia/Tokyo");
    }

    @Test
    void aFunctionTakesItsArgumentsByNameOrByNumber() {
        function("plus", "n + $2", Type.INTEGER, new Field("n", Type.INTEGER), new Field("", Type.INTEGER));
        function(
                "plus", "SELECT $1 || plus.t", Type.VARCHAR, new Field("", Type.VARCHAR), new Field("t", Type.VARCHAR));

        assertThat(database.query("SELECT plus(k, plus(x, '1')), plus(z, '!') FROM c WHERE k = 1"))
                .hasToString("[[12, p!]]");
        assertThatThrownBy(() -> database.query("SELECT plus(true, 1)"))
                .hasMessageContaining("plus(BOOLEAN, INTEGER) does not exist");
    }

    @Test
    void aFunctionsQueryGivesItsFirstRowOrNull() {
        function(
                "top",
                "SELECT y FROM b WHERE k = wanted ORDER BY y DESC",
                Type.INTEGER,
                new Field("wanted", Type.BIGINT));
        function("many", "(SELECT count(*) FROM b WHERE k = $1) > 1", Type.BOOLEAN, new Field("", Type.BIGINT));

        assertThat(database.query("SELECT top(k), many(k) FROM a WHERE k IN (2, 3) ORDER BY k"))
                .hasToString("[[25, t], [null, f]]");
    }

    @Test
    void definitionsThatUseThemselvesAreRefused() {
        function("loop", "loop($1)", Type.INTEGER, new Field("", Type.INTEGER));
        database.define("public.v", new StoredQuery(text("TABLE v"), List.of()));

        assertThatThrownBy(() -> database.query("SELECT loop(1)")).hasMessageContaining("limit of 32 levels");
        assertThatThrownBy(() -> database.query("TABLE v")).hasMessageContaining("limit of 32 levels");
    }

    @Test
    void checkingAFunctionFindsItsMistakesAndItsRelations() {
        List<Field> parameters = List.of(new Field("n", Type.INTEGER));

        assertThat(database.planner()
                        .check(new StoredFunction(text("SELECT y FROM b WHERE k = n"), parameters, Type.INTEGER))
                        .scans())
                .extracting(PlanNode.Scan::relationId)
                .containsExactly("public.b");
        assertThatThrownBy(() -> database.planner().check(new StoredFunction(text("m + 1"), parameters, Type.INTEGER)))
                .hasMessageContaining("column \"m\" does not exist");
    }

    private void function(String name, String body, Type result, Field... parameters) {
        database.define("public." + name, new StoredFunction(text(body), List.of(parameters), result));
    }

    private static StoredText text(String sql) {
        return new StoredText(sql, Dialect.POSTGRES, "public", ZoneOffset.UTC);
    }
}
