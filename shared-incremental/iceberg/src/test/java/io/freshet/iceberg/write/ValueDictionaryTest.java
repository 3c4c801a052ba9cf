package io.freshet.iceberg.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.engine.data.LongColumn;
import java.util.Random;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;

class ValueDictionaryTest {
    private static final int PAGE_ROWS = 16_384;
    private static final int PAGES = 6;

    @Test
    void valuesFromALargeButBoundedSetKeepTheirDictionary() {
        Random random = new Random(1);
        assertThat(encodedPages(row -> random.nextInt(7_000))).isEqualTo(PAGES);
    }

    @Test
    void keysThatEachRepeatAFewTimesLoseItAfterOnePage() {
        assertThat(encodedPages(row -> row / 2)).isEqualTo(1);
    }

    private static int encodedPages(IntToLongFunction valueOfRow) {
        PlainValues values = new PlainValues(MessageTypeParser.parseMessageType("message m { required int64 n; }")
                .getColumns()
                .get(0));
        ValueDictionary dictionary = new ValueDictionary();
        int[] rows = IntStream.range(0, PAGE_ROWS).toArray();
        int encoded = 0;
        for (int page = 0; page < PAGES; page++) {
            long[] numbers = IntStream.range(page * PAGE_ROWS, (page + 1) * PAGE_ROWS)
                    .mapToLong(valueOfRow)
                    .toArray();
            values.clear();
            values.append(new LongColumn(PAGE_ROWS, null, numbers), rows, PAGE_ROWS);
            encoded += dictionary.encode(values, new PageBuffer()) ? 1 : 0;
        }
        return encoded;
    }
}
