package io.freshet.engine.value;

import io.freshet.engine.data.ArrayColumn;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.data.LongColumn;
import io.freshet.engine.data.StructColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import java.util.List;

/**
 * PostgreSQL's order of values. Text is ordered by code point, NaN equals itself and is the largest number, -0 equals 0,
 * an interval's month is 30 days, and within an array or struct NULL equals NULL and comes last. Maps go by their entries
 * in the order of the keys, and JSON as {@link JsonOrder} says.
 */
@FunctionalInterface
public interface Ordering {
    /** Negative, zero or positive, for two rows that are not NULL. */
    int compare(Column left, int leftRow, Column right, int rightRow);

    /** The order of one type's values, for use by any thread. */
    static Ordering of(Type type) {
        return switch (type.layout()) {
            case LONG -> (left, i, right, j) -> Long.compare(((LongColumn) left).get(i), ((LongColumn) right).get(j));
            case DOUBLE ->
                (left, i, right, j) -> compareDoubles(((DoubleColumn) left).get(i), ((DoubleColumn) right).get(j));
            case WIDE -> type.kind() == Kind.INTERVAL ? Ordering::compareIntervals : Ordering::compareWide;
            case BYTES ->
                type.kind() == Kind.JSONB
                        ? (left, i, right, j) -> JsonOrder.compare((BytesColumn) left, i, (BytesColumn) right, j)
                        : (left, i, right, j) -> ((BytesColumn) left).compare(i, (BytesColumn) right, j);
            case ARRAY -> type.kind() == Kind.MAP ? MapEntries.ordering(type) : ofArrays(of(type.element()));
            case STRUCT ->
                ofStructs(type.fieldTypes().stream().map(Ordering::of).toList());
        };
    }

    static int compareDoubles(double left, double right) {
        return left == right ? 0 : Double.compare(left, right);
    }

    /** As {@link #compare}, for rows that may be NULL. */
    default int compareNullsLast(Column left, int leftRow, Column right, int rightRow) {
        return left.isNull(leftRow) || right.isNull(rightRow)
                ? Boolean.compare(left.isNull(leftRow), right.isNull(rightRow))
                : compare(left, leftRow, right, rightRow);
    }

    private static int compareWide(Column left, int i, Column right, int j) {
        WideColumn first = (WideColumn) left;
        WideColumn second = (WideColumn) right;
        return Int128.compare(first.high()[i], first.low()[i], second.high()[j], second.low()[j]);
    }

    private static int compareIntervals(Column left, int i, Column right, int j) {
        WideColumn first = (WideColumn) left;
        WideColumn second = (WideColumn) right;
        int byDays = Long.compare(wholeDays(first, i), wholeDays(second, j));
        return byDays != 0 ? byDays : Long.compare(Dates.timeOf(first.low()[i]), Dates.timeOf(second.low()[j]));
    }

    private static long wholeDays(WideColumn intervals, int row) {
        long high = intervals.high()[row];
        return (long) Interval.monthsOf(high) * Dates.DAYS_PER_MONTH
                + Interval.daysOf(high)
                + Dates.dayOf(intervals.low()[row]);
    }

    private static Ordering ofArrays(Ordering elements) {
        return (left, i, right, j) -> {
            ArrayColumn first = (ArrayColumn) left;
            ArrayColumn second = (ArrayColumn) right;
            int firstLength = first.end(i) - first.start(i);
            int secondLength = second.end(j) - second.start(j);
            for (int at = 0; at < Math.min(firstLength, secondLength); at++) {
                int order = elements.compareNullsLast(
                        first.elements(), first.start(i) + at, second.elements(), second.start(j) + at);
                if (order != 0) {
                    return order;
                }
            }
            return Integer.compare(firstLength, secondLength);
        };
    }

    private static Ordering ofStructs(List<Ordering> fields) {
        return (left, i, right, j) -> {
            List<Column> first = ((StructColumn) left).fields();
            List<Column> second = ((StructColumn) right).fields();
            for (int field = 0; field < fields.size(); field++) {
                int order = fields.get(field).compareNullsLast(first.get(field), i, second.get(field), j);
                if (order != 0) {
                    return order;
                }
            }
            return 0;
        };
    }
}
