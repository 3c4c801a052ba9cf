package io.freshet.connectors.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Prints the decoder's rate beside that of Jackson's streaming parser, by one thread's CPU time. Jackson only visits the
 * values: it builds no strings or columns and parses no timestamps. The build runs this only when it is named.
 */
class DecoderBenchmark {
    private static final int MESSAGES = 200_000;
    private static final int ROUNDS = 21;
    private static final JsonFactory JACKSON = new JsonFactory();

    @Test
    void textAndIntegers() {
        compare(
                "text and integers",
                Schema.of(
                        new Field("order_id", Type.BIGINT),
                        new Field("customer_name", Type.VARCHAR),
                        new Field("quantity", Type.INTEGER),
                        new Field("store_number", Type.INTEGER),
                        new Field("delivery_town", Type.VARCHAR)),
                index -> "{\"order_id\": " + index + ", \"customer_name\": \"Customer " + index * 31L % 9973
                        + "\", \"quantity\": " + index % 97 + ", \"store_number\": " + index % 2003
                        + ", \"delivery_town\": \"Port Town " + index % 811 + "\"}");
    }

    @Test
    void timestampsAndDecimals() {
        compare(
                "timestamps and decimals",
                Schema.of(
                        new Field("order_id", Type.BIGINT),
                        new Field("invoice", Type.VARCHAR),
                        new Field("amount", Type.decimal(12, 2)),
                        new Field("ordered_at", Type.TIMESTAMPTZ),
                        new Field("delivered_at", Type.TIMESTAMPTZ)),
                index -> "{\"order_id\": " + index + ", \"invoice\": \"INV-" + index % 9973 + "\", \"amount\": "
                        + BigDecimal.valueOf(index % 99991, 2)
                        + ", \"ordered_at\": \"" + Instant.ofEpochSecond(1_700_000_000L + index * 7L)
                        + "\", \"delivered_at\": \"" + Instant.ofEpochSecond(1_700_090_000L + index * 11L) + "\"}");
    }

    private static void compare(String name, Schema schema, IntFunction<String> message) {
        List<byte[]> texts = IntStream.range(0, MESSAGES)
                .mapToObj(index -> message.apply(index).getBytes(UTF_8))
                .toList();
        PackedMessages messages = new PackedMessages(texts);
        MessageDecoder decoder =
                Decoded.format(schema, Map.of("on_error", "fail")).decoder(List.of(0, 1, 2, 3, 4));
        double[] ours = new double[ROUNDS];
        double[] theirs = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            ours[round] = rate(() -> decode(decoder, messages.rewind()));
            theirs[round] = rate(() -> visit(messages.rewind()));
        }
        Arrays.sort(ours);
        Arrays.sort(theirs);
        System.out.printf(
                "%s, %d bytes: Freshet %.2f, Jackson %.2f million messages a second%n",
                name, messages.bytes().length / MESSAGES, ours[ROUNDS / 2], theirs[ROUNDS / 2]);
    }

    private static double rate(LongSupplier sumOfIds) {
        long start = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        assertThat(sumOfIds.getAsLong()).isEqualTo(MESSAGES * (MESSAGES - 1L) / 2);
        return 1e3 * MESSAGES / (ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - start);
    }

    private static long decode(MessageDecoder decoder, Messages messages) {
        AtomicLong sum = new AtomicLong();
        decoder.decode(messages, error -> {})
                .forEach(delta -> sum.addAndGet(Arrays.stream(((LongColumn) delta.column(0)).values(), 0, delta.size())
                        .sum()));
        return sum.get();
    }

    private static long visit(Messages messages) {
        long sum = 0;
        while (messages.advance()) {
            try (JsonParser parser =
                    JACKSON.createParser(messages.bytes(), messages.start(), messages.end() - messages.start())) {
                parser.nextToken();
                for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                    long value = parser.nextToken() == JsonToken.VALUE_NUMBER_INT
                            ? parser.getLongValue()
                            : parser.getTextLength();
                    sum += key.equals("order_id") ? value : 0;
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return sum;
    }
}
