package io.freshet.iceberg.write;

import java.util.Arrays;
import java.util.Optional;
import org.apache.iceberg.FieldMetrics;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** Finds the bounds of each page of one column, and keeps a floating-point column's totals for the whole file. */
final class PageStatistics {
    private final PrimitiveType type;
    private final PrimitiveTypeName physical;
    private long fileSlots;
    private long fileNulls;
    private long fileNans;
    private double fileMin = Double.POSITIVE_INFINITY;
    private double fileMax = Double.NEGATIVE_INFINITY;

    PageStatistics(PrimitiveType type) {
        this.type = type;
        physical = type.getPrimitiveTypeName();
    }

    /** The statistics of a page that has these values among its slots. */
    Statistics<?> of(PlainValues values, int slots) {
        Statistics<?> page = Statistics.createStats(type);
        page.incrementNumNulls(slots - values.count());
        fileSlots += slots;
        fileNulls += slots - values.count();
        if (values.count() > 0) {
            switch (physical) {
                case BOOLEAN -> boundBooleans(values.buffer(), page);
                case INT32 -> boundInts(values.buffer(), page);
                case INT64 -> boundLongs(values.buffer(), page);
                case FLOAT, DOUBLE -> boundFloating(values, page);
                default -> boundBytes(values, page);
            }
        }
        return page;
    }

    Optional<FieldMetrics<?>> floatingMetrics() {
        if (physical != PrimitiveTypeName.FLOAT && physical != PrimitiveTypeName.DOUBLE) {
            return Optional.empty();
        }
        int id = type.getId().intValue();
        if (fileNulls + fileNans == fileSlots) {
            return Optional.of(new FieldMetrics<>(id, fileSlots, fileNulls, fileNans));
        }
        return physical == PrimitiveTypeName.FLOAT
                ? Optional.of(new FieldMetrics<>(id, fileSlots, fileNulls, fileNans, (float) fileMin, (float) fileMax))
                : Optional.of(new FieldMetrics<>(id, fileSlots, fileNulls, fileNans, fileMin, fileMax));
    }

    private static void boundBooleans(PageBuffer values, Statistics<?> page) {
        byte[] flags = values.array();
        int all = 1;
        int any = 0;
        for (int at = 0; at < values.size(); at++) {
            all &= flags[at];
            any |= flags[at];
        }
        page.updateStats(all != 0);
        page.updateStats(any != 0);
    }

    private static void boundInts(PageBuffer values, Statistics<?> page) {
        int min = Integer.MAX_VALUE;
        int max = Integer.MIN_VALUE;
        for (int at = 0; at < values.size(); at += Integer.BYTES) {
            min = Math.min(min, values.intAt(at));
            max = Math.max(max, values.intAt(at));
        }
        page.updateStats(min);
        page.updateStats(max);
    }

    private static void boundLongs(PageBuffer values, Statistics<?> page) {
        long min = Long.MAX_VALUE;
        long max = Long.MIN_VALUE;
        for (int at = 0; at < values.size(); at += Long.BYTES) {
            min = Math.min(min, values.longAt(at));
            max = Math.max(max, values.longAt(at));
        }
        page.updateStats(min);
        page.updateStats(max);
    }

    /** A page with a NaN gets NaN as a bound, which tells Parquet readers not to skip by its bounds. */
    private void boundFloating(PlainValues values, Statistics<?> page) {
        PageBuffer buffer = values.buffer();
        boolean single = physical == PrimitiveTypeName.FLOAT;
        double min = Double.POSITIVE_INFINITY;
        double max = Double.NEGATIVE_INFINITY;
        int nans = 0;
        for (int i = 0; i < values.count(); i++) {
            double value = single
                    ? Float.intBitsToFloat(buffer.intAt(i * Integer.BYTES))
                    : Double.longBitsToDouble(buffer.longAt(i * Long.BYTES));
            if (Double.isNaN(value)) {
                nans++;
            } else {
                min = Math.min(min, value);
                max = Math.max(max, value);
            }
        }
        fileNans += nans;
        fileMin = Math.min(fileMin, min);
        fileMax = Math.max(fileMax, max);
        for (double bound : new double[] {nans == values.count() ? Double.NaN : min, nans > 0 ? Double.NaN : max}) {
            if (single) {
                page.updateStats((float) bound);
            } else {
                page.updateStats(bound);
            }
        }
    }

    /** Most values fall between the bounds by their first word alone. */
    private void boundBytes(PlainValues values, Statistics<?> page) {
        PageBuffer buffer = values.buffer();
        byte[] bytes = buffer.array();
        int prefix = physical == PrimitiveTypeName.BINARY ? Integer.BYTES : 0;
        long flip = type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation ? 0 : Long.MIN_VALUE;
        int minStart = prefix;
        int minEnd = values.sizeAt(0);
        long minWord = Long.reverseBytes(buffer.wordAt(minStart, minEnd - minStart)) ^ flip;
        int maxStart = minStart;
        int maxEnd = minEnd;
        long maxWord = minWord;
        int end = minEnd;
        while (end < buffer.size()) {
            int start = end + prefix;
            end += values.sizeAt(end);
            long word = Long.reverseBytes(buffer.wordAt(start, end - start)) ^ flip;
            if (word < minWord
                    || (word == minWord && Arrays.compareUnsigned(bytes, start, end, bytes, minStart, minEnd) < 0)) {
                minStart = start;
                minEnd = end;
                minWord = word;
            } else if (word > maxWord
                    || (word == maxWord && Arrays.compareUnsigned(bytes, start, end, bytes, maxStart, maxEnd) > 0)) {
                maxStart = start;
                maxEnd = end;
                maxWord = word;
            }
        }
        page.updateStats(Binary.fromConstantByteArray(Arrays.copyOfRange(bytes, minStart, minEnd)));
        page.updateStats(Binary.fromConstantByteArray(Arrays.copyOfRange(bytes, maxStart, maxEnd)));
    }
}
