package io.freshet.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.engine.expression.CallSite;
import io.freshet.engine.expression.HostEvaluator;
import io.freshet.engine.expression.HostFunctions;
import io.freshet.engine.expression.Kernel;
import io.freshet.engine.expression.Kernels;
import io.freshet.engine.type.Type;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Calls that a host evaluates, with a small host whose one function doubles its first column. */
public class HostFunctionsTest {
    private final List<String> asked = new ArrayList<>();
    private Database database;

    /** Registered as a service. */
    public static final class Doubling implements HostEvaluator {
        @Override
        public String host() {
            return "Abacus";
        }

        @Override
        public Kernel compile(String description, CallSite site) {
            long factor = Long.parseLong(description);
            return Kernels.longs((in, row) -> in.column(0).isNull(row) ? -1 : factor * in.longs(0)[row]);
        }
    }

    @BeforeEach
    void createTable(@TempDir Path scratch) {
        database = new Database(scratch);
        database.execute("CREATE TABLE t (n INT, s VARCHAR, d DOUBLE)");
        database.execute("INSERT INTO t (n) VALUES (21), (NULL)");
    }

    @Test
    void theHostComputesWhatTheLibraryLacks() {
        assertThat(on("Abacus").query("SELECT twice(n) FROM t ORDER BY 1"))
                .containsExactly(List.of("-1"), List.of("42"));
    }

    @Test
    void aPlanSaysWhichHostItNeeds() {
        on("Abacus");
        assertThat(database.view("SELECT upper(s) u FROM t").requiredHost()).isEmpty();
        assertThat(database.view("SELECT a.n FROM t a LEFT JOIN t b ON twice(a.n) > b.n")
                        .requiredHost())
                .contains("Abacus");
        assertThat(database.view("SELECT count(*) c FROM t WHERE twice(n) > 0").requiredHost())
                .contains("Abacus");
    }

    @Test
    void aProcessWithoutTheHostRefusesByName() {
        assertThat(HostEvaluator.isAvailable("Abacus")).isTrue();
        assertThat(HostEvaluator.isAvailable("Spark")).isFalse();
        assertThatThrownBy(() -> on("Spark").query("SELECT twice(n) FROM t"))
                .hasMessageContaining("twice is evaluated by Spark");
    }

    @Test
    void theHostSeesConstantsAndWhatWouldDifferFromItsOwnAnswer() {
        on("Abacus")
                .view(
                        "SELECT f(n + 1, 'a\\'b', 2L, NULL, 1 + 1) a, CAST(d AS STRING) b, s + 1 c, timestampadd(HOUR, n, s) e FROM t");
        assertThat(asked)
                .containsExactly(
                        "`f`(c0, 'a\\'b', (2L), NULL, CAST(2 AS INTEGER))",
                        "CAST(c0 AS STRING)",
                        "c0 + (1)",
                        "timestampadd(hour, c0, c1)");
    }

    private Database on(String host) {
        return database.in(new QueryContext(
                Dialect.SPARK, "freshet", "public", ZoneOffset.UTC, Set.of("freshet"), new HostFunctions() {
                    @Override
                    public String host() {
                        return host;
                    }

                    @Override
                    public Resolved resolve(Request request) {
                        asked.add(request.sql());
                        return new Resolved(Type.BIGINT, "2");
                    }
                }));
    }
}
