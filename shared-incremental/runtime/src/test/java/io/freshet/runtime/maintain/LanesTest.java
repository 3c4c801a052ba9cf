package io.freshet.runtime.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.iceberg.catalog.CatalogSpec;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

class LanesTest {
    private long now;

    @Test
    void slowWritersLetOthersInButNeverMoreThanTheirCatalogsShare() {
        Lanes lanes = new Lanes(1, () -> now);
        CatalogSpec slow = CatalogSpec.embedded(Path.of("slow"));
        assertThat(lanes.tryEnter("first", slow)).isTrue();
        assertThat(lanes.tryEnter("second", slow)).isFalse();
        now += 5000;
        assertThat(lanes.tryEnter("second", slow)).isTrue();
        now += 5000;

        assertThat(lanes.tryEnter("third", slow)).isFalse();
        assertThat(lanes.tryEnter("elsewhere", null)).isTrue();
        lanes.leave("elsewhere");
        lanes.leave("first");
        assertThat(lanes.tryEnter("third", slow)).isTrue();
    }
}
