package io.freshet.spark.execute;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;

class PlacementTest {
    @Test
    void onlyThePartitionsThatMustMoveDo() {
        Placement two = Placement.unplaced(6).spreadOver(Map.of("0", "a", "1", "b"));
        assertThat(two.owners()).containsExactly("0", "1", "0", "1", "0", "1");
        Placement three = two.spreadOver(Map.of("0", "a", "1", "b", "2", "c"));
        assertThat(three.owners()).containsExactly("0", "1", "0", "1", "2", "2");
        assertThat(three.spreadOver(Map.of("1", "b", "2", "c")).owners()).containsExactly("1", "1", "2", "1", "2", "2");
        assertThat(three.locationOf(4)).contains("executor_c_2");
        assertThat(three.spreadOver(Map.of()).locationOf(4)).isEmpty();
    }
}
