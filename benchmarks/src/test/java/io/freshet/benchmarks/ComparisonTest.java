package io.freshet.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ComparisonTest {
    private static final Workload SMALL = new Logistics(0.002);

    @Test
    void freshetCommitsTheExpectedTableInAJvmOfItsOwn() throws Exception {
        assertThat(freshetAlone().report(SMALL))
                .contains("4,990 events", "Heap limits: Freshet 512 MB")
                .containsPattern("(?m)^Freshet +[1-9]");
    }

    @Test
    void aWrongResultGetsNoScore() {
        Workload mistaken = new Workload() {
            @Override
            public List<Topic> topics() {
                return SMALL.topics();
            }

            @Override
            public String query() {
                return SMALL.query().replace("m.price", "m.price + 1 AS price");
            }

            @Override
            public Fingerprint expected() {
                return SMALL.expected();
            }
        };
        assertThatThrownBy(() -> freshetAlone().report(mistaken))
                .hasMessageStartingWith("Freshet committed a wrong result");
    }

    private static Comparison freshetAlone() {
        return new Comparison(List.of(new FreshetContender(512, List.of("-XX:TieredStopAtLevel=1"), Map.of())), 0, 1);
    }
}
