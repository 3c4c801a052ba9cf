package io.freshet.sql;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.freshet.engine.data.Delta;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.type.Type;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Queries run as views while their tables change at random, and must have DuckDB's rows after every step. */
class MaintainedQueriesTest {
    private static final int STEPS = Integer.getInteger("freshet.steps", 12);

    /**
     * A query, and one of the same meaning for DuckDB.
     *
     * @param reference the query itself, unless DuckDB lacks its syntax or gets it wrong
     */
    private record Case(Dialect dialect, String query, String reference) {}

    @TempDir
    private Path scratch;

    @TestFactory
    Stream<DynamicTest> viewsStayEqualToDuckDb() throws IOException, SQLException {
        List<Case> cases = Database.script("relational.sql").stream()
                .map(MaintainedQueriesTest::read)
                .toList();
        Database database = new Database(scratch);
        List<Map<String, Delta>> states = new ArrayList<>();
        Map<Case, List<List<List<String>>>> expected = new HashMap<>();
        try (Oracle oracle = new Oracle()) {
            Random random = new Random(Long.getLong("freshet.seed", 1));
            for (int step = 0; step < STEPS; step++) {
                for (String statement : step == 0 ? Database.script("tables.sql") : changes(random, step)) {
                    database.execute(statement);
                    oracle.tell(statement);
                }
                states.add(database.contents());
                for (Case each : cases) {
                    expected.computeIfAbsent(each, added -> new ArrayList<>()).add(oracle.ask(each.reference()));
                }
            }
        }
        return cases.stream()
                .map(each -> DynamicTest.dynamicTest(each.query(), () -> {
                    database.in(QueryContext.of(each.dialect(), "public", ZoneOffset.UTC));
                    follow(database, database.view(each.query()), states, expected.get(each));
                    assertThat(Oracle.normalize(database.query(each.query())))
                            .containsExactlyInAnyOrderElementsOf(Iterables.getLast(expected.get(each)));
                }));
    }

    private void follow(
            Database database, Plan plan, List<Map<String, Delta>> states, List<List<List<String>>> expected) {
        List<Type> types = plan.schema().types();
        List<Delta> output = new ArrayList<>();
        try (Execution execution = new Execution(plan.root(), scratch)) {
            for (int step = 0; step < states.size(); step++) {
                Map<String, Delta> changes = new HashMap<>(states.get(step));
                if (step > 0) {
                    states.get(step - 1)
                            .forEach((id, before) -> changes.put(
                                    id,
                                    Delta.concat(
                                            database.byId(id).columns().types(),
                                            List.of(before.negate(), changes.get(id)))));
                }
                output.add(execution.step(changes));
                List<List<String>> rows = Oracle.normalize(Database.text(Execution.net(types, output), types));
                assertThat(rows).as("step %d", step).containsExactlyInAnyOrderElementsOf(expected.get(step));
                if (plan.key() != null) {
                    assertThat(rows.stream()
                                    .map(row ->
                                            plan.key().stream().map(row::get).toList()))
                            .doesNotHaveDuplicates();
                }
            }
        }
    }

    /** A statement is {@code [dialect:] query [=> reference]}. */
    private static Case read(String statement) {
        Matcher parts =
                Pattern.compile("(?s)(?:([A-Z]+): )?(.*?)(?:\\s+=> (.*))?").matcher(statement);
        assertThat(parts.matches()).isTrue();
        return new Case(
                parts.group(1) == null ? Dialect.POSTGRES : Dialect.valueOf(parts.group(1)),
                parts.group(2),
                Objects.requireNonNullElse(parts.group(3), parts.group(2)));
    }

    /** Few distinct values, so that rows match and tie. Each table is also emptied in its turn. */
    private static List<String> changes(Random random, int step) {
        Supplier<String> value = () -> random.nextInt(7) == 0 ? "NULL" : String.valueOf(random.nextInt(6));
        List<String> statements = new ArrayList<>();
        for (String table : List.of("a", "b", "c")) {
            for (int row = random.nextInt(7); row > 0; row--) {
                String text = table.equals("c") ? ", 'v" + random.nextInt(3) + "'" : "";
                statements.add("INSERT INTO %s VALUES (%s, %s%s)".formatted(table, value.get(), value.get(), text));
            }
            statements.add("UPDATE %s SET k = %s WHERE k = %s".formatted(table, value.get(), value.get()));
            statements.add("DELETE FROM %s WHERE k IS NOT DISTINCT FROM %s".formatted(table, value.get()));
        }
        if (step % 3 == 0) {
            statements.add("DELETE FROM " + "abc".charAt(step / 3 % 3));
        }
        return statements;
    }
}
