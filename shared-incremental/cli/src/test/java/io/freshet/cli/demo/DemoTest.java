package io.freshet.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.freshet.cli.Invocation;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Session;
import io.freshet.runtime.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;

@ResourceLock("broker")
class DemoTest {
    @TempDir
    Path home;

    @Test
    @Timeout(300)
    void endsByItselfWithCheckedTablesThatTheSuggestedQueriesRead() {
        Invocation demo = Invocation.of("demo", "--home", home.toString(), "--seconds", "1");
        assertThat(demo.status()).as(demo.err()).isZero();
        assertThat(demo.out())
                .contains("events read", "lag", "running_cost")
                .containsPattern("demo_deliveries: all [1-9][\\d,]+ rows match")
                .containsPattern("demo_fleet: all [1-9][\\d,]+ rows match");

        List<String> queries = Pattern.compile("-e '(.*)'")
                .matcher(demo.out())
                .results()
                .map(match -> match.group(1))
                .toList();
        Invocation next = Invocation.of("sql", "--home", home.toString(), "-e", String.join(";", queries));
        assertThat(next.status()).as(next.err()).isZero();
        assertThat(next.out()).contains("(5 rows)", "Bison 24", ".metadata.json");
    }

    @Test
    void checkFindsMissingRepeatedAndStrayRows() {
        try (Freshet freshet = Freshet.open(Settings.load(home))) {
            Session session = freshet.newSession();
            session.execute("CREATE TABLE t (truck_id INT)");
            session.execute("INSERT INTO t VALUES (1), (2)");
            Function<Truck, List<String>> expected = truck -> List.of("[" + truck.id() + "]");

            assertThat(Recomputation.check(session, "t", 2, expected)).isEqualTo(2);
            assertThatThrownBy(() -> Recomputation.check(session, "t", 3, expected))
                    .hasMessageContaining("1 missing, such as [3]");
            assertThatThrownBy(() -> Recomputation.check(session, "t", 1, expected))
                    .hasMessageContaining("1 unexpected, such as [2]");
            session.execute("INSERT INTO t VALUES (1)");
            assertThatThrownBy(() -> Recomputation.check(session, "t", 2, expected))
                    .hasMessageContaining("1 unexpected, such as [1]");
        }
    }
}
