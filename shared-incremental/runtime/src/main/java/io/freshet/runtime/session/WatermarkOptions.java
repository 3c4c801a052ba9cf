package io.freshet.runtime.session;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.Options;
import io.freshet.engine.Spelling;
import io.freshet.engine.data.ColumnBuilder;
import io.freshet.engine.plan.Expression;
import io.freshet.engine.plan.Watermark;
import io.freshet.engine.type.Schema;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.TextForms;
import io.freshet.runtime.Quantities;
import io.freshet.sql.rewrite.Offset;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The options of a source or table that declare its watermark. A WATERMARK clause gives the first two. */
final class WatermarkOptions {
    private static final String COLUMN = "watermark.column";
    private static final String DELAY = "watermark.delay";
    private static final String IDLE_TIMEOUT = "watermark.idle_timeout";
    private static final String MAX_SKEW = "watermark.max_skew";
    static final Set<String> NAMES = Set.of(COLUMN, DELAY, IDLE_TIMEOUT, MAX_SKEW);

    private WatermarkOptions() {}

    static @Nullable Watermark read(Options options, Schema columns) {
        if (NAMES.stream().allMatch(name -> options.get(name).isEmpty())) {
            return null;
        }
        String name = options.require(COLUMN);
        int column = columns.indexOf(name);
        if (column < 0) {
            throw new FreshetException(
                    ErrorCode.NOT_FOUND,
                    "column \"" + name + "\" of the watermark does not exist" + Spelling.hint(name, columns.names()));
        }
        Type type = columns.field(column).type();
        Long idle = Quantities.millis(options, IDLE_TIMEOUT).orElse(null);
        if (type.isInteger()) {
            return new Watermark(
                    column, options.number(DELAY, 0, Long.MAX_VALUE).orElse(0L), idle, null);
        }
        if (!type.equals(Type.TIMESTAMP) && !type.equals(Type.TIMESTAMPTZ)) {
            throw new FreshetException(
                    ErrorCode.INVALID_STATEMENT,
                    "column \"" + name + "\" is " + type + ", but a watermark needs a timestamp or an integer");
        }
        String text = options.get(DELAY).orElse("0");
        long delay = Optional.of(text)
                .filter(value -> !value.matches("0*[1-9]\\d*")
                        && TextForms.tryParse(Type.INTERVAL, value, ZoneOffset.UTC, ColumnBuilder.of(Type.INTERVAL, 1)))
                .flatMap(value -> Offset.fixedLength(new Expression.Literal(value, Type.INTERVAL)))
                .filter(micros -> micros >= 0)
                .orElseThrow(() -> options.invalid(DELAY, "an interval that has no months and is not negative"));
        // A time without a zone may be from anywhere, and so up to 14 hours ahead of UTC.
        long skew = Quantities.millis(options, MAX_SKEW)
                .orElse(Duration.ofHours(type.equals(Type.TIMESTAMP) ? 15 : 1).toMillis());
        return new Watermark(column, delay, idle, skew * 1000);
    }
}
