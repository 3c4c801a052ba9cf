package io.freshet.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Throwables;
import com.google.common.collect.Lists;
import io.freshet.engine.data.Delta;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.memory.MemoryBudget;
import io.freshet.engine.memory.Scratch;
import io.freshet.engine.plan.Plan;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.runtime.execute.LocalExecutor;
import io.freshet.runtime.execute.StageExecutor;
import io.freshet.sql.QueryPlanner;
import io.freshet.sql.RelationInfo;
import io.freshet.sql.Relations;
import io.freshet.sql.parser.ScriptStatement;
import io.freshet.sql.parser.StatementParser;
import io.freshet.sql.statement.Statement;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random queries over every operator, under random changes, compared with DuckDB after each step. A seed has 50 queries. */
class RandomOperatorsTest {
    static final Schema COLUMNS = Schema.of(
            new Field("k", Type.BIGINT),
            new Field("a", Type.BIGINT),
            new Field("d", Type.decimal(18, 2)),
            new Field("s", Type.VARCHAR));

    private static final int QUERIES = 50;
    private static final int STEPS = 4;
    private static final List<RelationInfo> RELATIONS = List.of(
            new RelationInfo("bag", "public", "bag", COLUMNS, null, false, false),
            new RelationInfo("keyed", "public", "keyed", COLUMNS, List.of(0), false, false),
            new RelationInfo("events", "public", "events", COLUMNS, null, true, false));

    @TempDir
    Path folder;

    static LongStream seeds() {
        return Seeds.orFirst(3);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void viewsEqualTheirQueriesAfterEveryStep(long seed) throws Exception {
        Random random = new Random(seed);
        Scratch scratch = new Scratch(new MemoryBudget(64 << 20), folder);
        List<String> differences = new ArrayList<>();
        try (DuckDb oracle = new DuckDb()) {
            // With this rewrite, DuckDB 1.5 finds rows for a correlated EXISTS that compares with <> to a NULL.
            oracle.run("SET disabled_optimizers = 'deliminator'");
            List<Map<String, Delta>> steps = history(random, oracle);
            for (int number = 0; number < QUERIES; number++) {
                String query = new FullQueries(random, Lists.transform(RELATIONS, RelationInfo::name))
                        .query(random.nextInt(5) / 2);
                int partitions = random.nextBoolean() ? 1 : 3;
                StageExecutor executor = random.nextInt(8) == 0
                        ? new ClusterLikeExecutor(partitions, scratch, new Random(random.nextLong()))
                        : new LocalExecutor(partitions, Runnable::run, scratch, () -> false);
                int restartAfter = random.nextInt(2 * STEPS);
                String ours = FullQueries.spelling(query, true);
                try (Pipeline pipeline = new Pipeline(plan(ours), executor)) {
                    for (int step = 0; step < STEPS; step++) {
                        oracle.run("USE step" + step);
                        assertThat(pipeline.step(steps.get(step), step == restartAfter))
                                .as("step %s", step)
                                .isEqualTo(oracle.query(FullQueries.spelling(query, false)));
                    }
                } catch (AssertionError | RuntimeException e) {
                    differences.add(ours + "\n    "
                            + Throwables.getRootCause(e).toString().replaceAll("\\s+", " "));
                }
            }
        }
        assertThat(differences)
                .withFailMessage(() -> String.join("\n", differences))
                .isEmpty();
    }

    private static Plan plan(String query) {
        Relations relations = new Relations() {
            @Override
            public Optional<RelationInfo> find(String schema, String name) {
                return RELATIONS.stream()
                        .filter(relation -> relation.name().equals(name))
                        .findFirst();
            }

            @Override
            public RelationInfo byId(String id) {
                return find("public", id).orElseThrow();
            }

            @Override
            public List<RelationInfo> all() {
                return RELATIONS;
            }
        };
        return new QueryPlanner(relations, "public", ZoneOffset.UTC)
                .view(((Statement.Select) StatementParser.parse(ScriptStatement.of(query))).query());
    }

    /** The changes of each step. The oracle gets a schema for each, with the rows after it. */
    private static List<Map<String, Delta>> history(Random random, DuckDb oracle) {
        Map<String, List<List<Object>>> live = new HashMap<>();
        List<Map<String, Delta>> steps = new ArrayList<>();
        for (int step = 0; step < STEPS; step++) {
            oracle.run("CREATE SCHEMA step" + step);
            Map<String, Delta> changes = new HashMap<>();
            for (RelationInfo relation : RELATIONS) {
                List<List<Object>> rows = live.computeIfAbsent(relation.id(), unused -> new ArrayList<>());
                changes.put(relation.id(), change(random, relation, rows, step));
                String table = "step" + step + "." + relation.name();
                oracle.run("CREATE TABLE " + table + " (k BIGINT, a BIGINT, d DECIMAL(18,2), s VARCHAR)");
                rows.forEach(row -> oracle.run(row.stream()
                        .map(value -> value instanceof String ? "'" + value + "'" : String.valueOf(value))
                        .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES (", ")"))));
            }
            steps.add(changes);
        }
        return steps;
    }

    /** Additions and removals in any order, so a row may go before it has come. */
    private static Delta change(Random random, RelationInfo relation, List<List<Object>> rows, int step) {
        List<Delta> changes = new ArrayList<>();
        for (int count = random.nextInt(step == 0 ? 9 : 5); count > 0; count--) {
            List<Object> row =
                    rows.isEmpty() || random.nextInt(6) > 0 ? row(random) : rows.get(random.nextInt(rows.size()));
            rows.stream()
                    .filter(other -> relation.key() != null && Objects.equals(other.get(0), row.get(0)))
                    .findFirst()
                    .ifPresent(replaced -> {
                        rows.remove(replaced);
                        changes.add(JavaValues.inserts(COLUMNS.types(), List.of(replaced))
                                .negate());
                    });
            rows.add(row);
            changes.add(JavaValues.inserts(COLUMNS.types(), List.of(row)));
        }
        for (int count = relation.appendOnly() || step == 0 ? 0 : random.nextInt(5);
                count > 0 && !rows.isEmpty();
                count--) {
            changes.add(JavaValues.inserts(COLUMNS.types(), List.of(rows.remove(random.nextInt(rows.size()))))
                    .negate());
        }
        Collections.shuffle(changes, random);
        return Delta.concat(COLUMNS.types(), changes);
    }

    private static List<Object> row(Random random) {
        return Stream.<Object>of(
                        random.nextInt(3) == 0 ? 1L : (long) random.nextInt(6),
                        (long) random.nextInt(6),
                        BigDecimal.valueOf(random.nextInt(4) * 155L - 99, 2),
                        "abé".substring(random.nextInt(3)).substring(0, 1))
                .map(value -> random.nextInt(7) == 0 ? null : value)
                .toList();
    }
}
