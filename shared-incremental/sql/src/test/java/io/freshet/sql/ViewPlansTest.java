package io.freshet.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.plan.Plan;
import io.freshet.engine.plan.PlanNode;
import io.freshet.sql.statement.Statement;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ViewPlansTest {
    private Database database;

    @BeforeEach
    void load(@TempDir Path scratch) {
        database = new Database(scratch);
        for (String name : List.of("van", "parcel", "depot", "tour", "courier", "charge", "service")) {
            database.execute(
                    "CREATE SOURCE %s (van VARCHAR, town VARCHAR, amount INT, unused INT) WITH (connector = 'file')"
                            .formatted(name));
        }
    }

    @Test
    void leftJoinsWhosePaddingIsFilteredOutAreInnerAndAppendOnly() {
        Plan plan = database.view("""
                SELECT v.van, p.amount AS weight, d.amount AS room, t.amount AS distance, c.town, e.amount AS energy, s.amount AS cost
                FROM van v
                LEFT JOIN courier c ON c.van = v.van
                LEFT JOIN parcel p ON p.van = v.van
                LEFT JOIN depot d ON d.town = p.town
                LEFT JOIN tour t ON t.van = v.van
                LEFT JOIN charge e ON e.van = v.van
                LEFT JOIN service s ON s.van = v.van
                WHERE c.town IS NOT NULL AND d.amount IS NOT NULL AND t.amount IS NOT NULL
                  AND e.amount IS NOT NULL AND s.amount IS NOT NULL""");
        List<PlanNode.Join> joins = joins(plan.root()).toList();

        assertThat(plan.appendOnly()).isTrue();
        assertThat(joins).extracting(join -> join.sides().size()).containsExactly(6, 2);
        assertThat(joins).flatExtracting(PlanNode.Join::sides).allMatch(side -> !side.optional() && side.appendOnly());
        assertThat(plan.scans()).allMatch(scan -> !scan.columns().contains(3));
    }

    @Test
    void fullJoinsUsingOneColumnAreOneJoin() {
        Plan plan = database.view("SELECT van FROM van FULL JOIN tour USING (van) FULL JOIN charge USING (van)");
        assertThat(joins(plan.root())).extracting(join -> join.sides().size()).containsExactly(3);
        assertThat(plan.appendOnly()).isFalse();
    }

    @Test
    void aViewTakesItsColumnNamesAndDropsItsOrder() {
        Statement.CreateView view = (Statement.CreateView)
                Database.parse(
                        "CREATE MATERIALIZED VIEW v (place) AS SELECT town, count(*) FROM parcel GROUP BY town ORDER BY sum(amount)");
        Plan plan = database.planner().view(view.query());

        assertThat(plan.schema().names()).containsExactly("place", "count");
        assertThat(plan.root().types()).isEqualTo(plan.schema().types());
        assertThat(plan.key()).containsExactly(0);
        assertThat(database.planner().view(view.query())).isEqualTo(plan);
    }

    @Test
    void aStreamingInsertHasTheTablesColumnsAndTheRulesOfAView() {
        database.execute("CREATE TABLE load (note VARCHAR, total DECIMAL(12,2), town VARCHAR)");
        Plan plan =
                stream("INSERT INTO load (town, total) SELECT town, sum(amount) FROM parcel GROUP BY town ORDER BY 2");

        assertThat(plan.schema()).isEqualTo(database.byId("public.load").columns());
        assertThat(plan.root().types()).isEqualTo(plan.schema().types());
        assertThat(plan.key()).containsExactly(2);
        assertThatThrownBy(() -> stream("INSERT INTO load SELECT now() FROM parcel"))
                .hasMessageContaining("now() cannot be maintained");
        assertThat(stream("INSERT INTO load SELECT van FROM parcel LIMIT 1").appendOnly())
                .isFalse();
    }

    private Plan stream(String sql) {
        Statement.Insert insert = (Statement.Insert) Database.parse(sql);
        return database.planner().stream(insert, database.table(insert.table()));
    }

    private static Stream<PlanNode.Join> joins(PlanNode node) {
        return Stream.concat(
                node instanceof PlanNode.Join join ? Stream.of(join) : Stream.empty(),
                node.inputs().stream().flatMap(ViewPlansTest::joins));
    }
}
