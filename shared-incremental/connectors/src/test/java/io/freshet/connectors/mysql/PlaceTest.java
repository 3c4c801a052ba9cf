package io.freshet.connectors.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PlaceTest {
    @Test
    void aFilePastFourGibibytesKeepsItsTrueOffsetsAndCannotBeResumedThere() {
        Place place = new Place("binlog.000001", 4);
        for (long end = 900_000_000; end < 10_000_000_000L; end += 900_000_000) {
            place = place.after(end % (1L << 32));
            assertThat(place.offset()).isEqualTo(end);
            assertThat(place.isResumable()).isEqualTo(end <= 4_294_967_295L);
            assertThat(place.after(0)).isEqualTo(place);
        }
    }

    @Test
    void anEventFromEarlierInTheFileMovesNothing() {
        Place place = new Place("binlog.000001", 5000);
        assertThat(place.after(127)).isEqualTo(place);
    }
}
