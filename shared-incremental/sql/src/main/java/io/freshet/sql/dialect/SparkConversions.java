package io.freshet.sql.dialect;

import com.google.common.base.Strings;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Integers;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Spark's casts. Its TIMESTAMP is the engine's TIMESTAMPTZ, read in the session's zone, and its TIMESTAMP_NTZ is TIMESTAMP. */
final class SparkConversions extends Conversions {
    private static final Pattern TIMESTAMP = Pattern.compile(
            "(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,6})?)?) ?(Z|UTC|[-+]\\d\\d:\\d\\d|[A-Z]\\w+/\\w+)?)?");

    private final ZoneId session;
    private final boolean ansi;

    SparkConversions(ZoneId session, boolean ansi) {
        this.session = session;
        this.ansi = ansi;
    }

    /** The decimal that holds an integer type. */
    static Type asDecimal(Type type) {
        return type.kind() == Kind.BIGINT ? Type.decimal(20, 0) : Integers.asDecimal(type);
    }

    boolean ansi() {
        return ansi;
    }

    SparkConversions inAnsiMode() {
        return new SparkConversions(session, true);
    }

    Term zone() {
        return Terms.text(session.getId());
    }

    /** A result that fails in ANSI mode where it is otherwise NULL. */
    Term byMode(Term result, List<Term> operands) {
        return ansi ? result : Terms.quiet(result, operands);
    }

    @Override
    Term literal(String text, Type type) {
        return switch (type.kind()) {
            case DECIMAL -> Literals.decimal(text);
            case VARBINARY -> Literals.bytes(text);
            case INTERVAL -> Literals.interval(text, Detail.STORED.digits());
            default -> Terms.folded(inAnsiMode().cast(Terms.text(text), type), text, session);
        };
    }

    @Override
    Term convert(Term value, Type target) {
        Type source = value.type();
        if (source.kind() == Kind.VARCHAR) {
            return parse(value, target);
        }
        if (target.kind() == Kind.VARCHAR) {
            return print(value);
        }
        if (source.kind() == Kind.BOOLEAN && target.isNumeric()) {
            return cast(Terms.plainCast(value, Type.TINYINT), target);
        }
        if (source.isNumeric() && (target.isNumeric() || target.kind() == Kind.BOOLEAN)) {
            boolean widens = source.isInteger() && target.isInteger() && Integers.bits(source) < Integers.bits(target);
            if (widens || target.kind() == Kind.DOUBLE) {
                return Terms.plainCast(value, target);
            }
            if (target.kind() != Kind.DECIMAL || source.isFloating()) {
                return own(value, target);
            }
            boolean fits = target.scale() >= source.scale()
                    && target.precision() - target.scale()
                            >= Integers.asDecimal(source).precision() - source.scale();
            return fits ? Terms.plainCast(value, target) : byMode(Terms.plainCast(value, target), List.of(value));
        }
        if (Terms.isMoment(source) && Terms.isMoment(target)) {
            Term local = source.kind() == Kind.TIMESTAMPTZ
                    ? Terms.call("iso.to_local", Type.TIMESTAMP, value, zone())
                    : value;
            return target.kind() == Kind.TIMESTAMPTZ
                    ? Terms.call("iso.to_instant", target, Terms.plainCast(local, Type.TIMESTAMP), zone())
                    : Terms.plainCast(local, target);
        }
        if (source.kind() == Kind.TIMESTAMPTZ && target.kind() == Kind.BIGINT) {
            return Terms.call("iso.floor_divide", target, value, Terms.whole(Dates.MICROS_PER_SECOND));
        }
        throw refusal(source, target);
    }

    /** Past 38 digits Spark 3.5 gives up whole digits and Spark 4 places, so there is no answer here. */
    @Override
    @Nullable
    Type commonNumber(Type left, Type right) {
        if (left.isFloating() || right.isFloating()) {
            boolean narrow =
                    !ansi && Stream.of(left, right).allMatch(type -> type.isInteger() || type.kind() == Kind.REAL);
            return narrow ? Type.REAL : Type.DOUBLE;
        }
        int scale = Math.max(left.scale(), right.scale());
        int digits = scale
                + Math.max(
                        asDecimal(left).precision() - left.scale(),
                        asDecimal(right).precision() - right.scale());
        return digits > Type.MAX_PRECISION ? null : Type.decimal(digits, scale);
    }

    private Term parse(Term text, Type target) {
        return switch (target.kind()) {
            case TIMESTAMP, TIMESTAMPTZ -> timestamp(text, target);
            case TIME, INTERVAL, ARRAY, MAP, STRUCT -> throw refusal(text.type(), target);
            default -> own(text, target);
        };
    }

    /** Only a literal in ISO's form. Spark reads many others. */
    private Term timestamp(Term text, Type target) {
        Matcher parts = TIMESTAMP.matcher(Strings.nullToEmpty(text.literal()));
        if (!parts.matches()) {
            throw refusal(text.type(), target);
        }
        try {
            LocalDateTime local =
                    LocalDateTime.parse(parts.group(1) + "T" + Objects.requireNonNullElse(parts.group(2), "00:00"));
            ZoneId zone = target.kind() == Kind.TIMESTAMP
                    ? ZoneOffset.UTC
                    : parts.group(3) == null ? session : ZoneId.of(parts.group(3));
            return Terms.plainCast(Terms.text(local.atZone(zone).toInstant().toString()), target);
        } catch (DateTimeException e) {
            throw refusal(text.type(), target);
        }
    }

    /** The digits of a floating-point number depend on the Java that runs Spark. */
    private Term print(Term value) {
        return switch (value.kind()) {
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT -> Terms.plainCast(value, Type.VARCHAR);
            case DECIMAL, DATE, TIMESTAMP -> own(value, Type.VARCHAR);
            case TIMESTAMPTZ -> print(cast(value, Type.TIMESTAMP));
            default -> throw refusal(value.type(), Type.VARCHAR);
        };
    }

    private Term own(Term value, Type target) {
        return byMode(Terms.call(ansi ? "spark.cast" : "spark.legacy_cast", target, value), List.of(value));
    }

    private static FreshetException refusal(Type source, Type target) {
        return Terms.unsupported("this cast from " + source + " to " + target);
    }
}
