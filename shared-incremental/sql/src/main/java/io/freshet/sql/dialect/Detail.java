package io.freshet.sql.dialect;

import io.freshet.engine.plan.Expression;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What Trino's and Spark's types say about a time or an interval, and the engine's do not. For an array or a struct it
 * describes the members.
 *
 * @param digits how many follow the seconds
 * @param zone the zone that Trino's TIMESTAMP WITH TIME ZONE carries; absent if that differs among rows
 */
public record Detail(int digits, @Nullable String zone, Span span) {
    /** What an interval counts. */
    public enum Span {
        MONTHS,
        DAYS,
        TIME,
        UNKNOWN
    }

    /** That of a column of an Iceberg table. */
    public static final Detail STORED = new Detail(6, "UTC", Span.UNKNOWN);

    static Detail of(Span span) {
        return new Detail(STORED.digits, STORED.zone, span);
    }

    /** That of a column which holds all these values, once they have one type. */
    public static Detail common(List<Term> values) {
        List<Detail> details = values.stream()
                .filter(value -> !(value.expression() instanceof Expression.Literal literal
                        && literal.text() == null
                        && value.detail().equals(STORED)))
                .map(Term::detail)
                .toList();
        return details.stream().reduce(Detail::merge).orElse(STORED);
    }

    Detail withDigits(int count) {
        return new Detail(count, zone, span);
    }

    Detail withZone(@Nullable String other) {
        return new Detail(digits, other, span);
    }

    private Detail merge(Detail other) {
        boolean clock = EnumSet.of(span, other.span).equals(EnumSet.of(Span.DAYS, Span.TIME));
        return new Detail(
                Math.max(digits, other.digits),
                Objects.equals(zone, other.zone) ? zone : null,
                span == other.span ? span : clock ? Span.TIME : Span.UNKNOWN);
    }
}
