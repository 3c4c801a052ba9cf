package io.freshet.sql.dialect;

import com.google.common.base.Strings;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.expression.Functions;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.sql.syntax.WrittenType;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Trino's casts. A time's digits and an instant's zone are known when a query is planned, and travel in its {@link Detail}. */
final class TrinoConversions extends Conversions {
    private static final int USUAL_DIGITS = 3;
    private static final Pattern FRACTION = Pattern.compile(":\\d+\\.(\\d+)");
    private static final Pattern ZONE = Pattern.compile("[-+]?\\d+-\\d+-\\d+ [\\d:.]*+\\s*+(.+)");

    private final ZoneId session;

    TrinoConversions(ZoneId session) {
        this.session = session;
    }

    /** The name by which Trino prints a zone. */
    static String zoneName(String written) {
        try {
            ZoneId zone = ZoneId.of(written);
            return zone.normalized().equals(ZoneOffset.UTC)
                    ? "UTC"
                    : written.contains("/") ? zone.getId() : zone.normalized().getId();
        } catch (DateTimeException e) {
            throw Terms.unsupported("time zone '" + written + "'");
        }
    }

    /** The zone of an instant, and UTC for a value that has none. */
    static Term zoneOf(Term moment) {
        if (moment.kind() != Kind.TIMESTAMPTZ) {
            return Terms.text("UTC");
        }
        String zone = moment.detail().zone();
        if (zone == null) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "reading the clock of a timestamp whose zone may differ from row to row is not supported; add AT TIME ZONE");
        }
        return Terms.text(zone);
    }

    /** What the clock shows at an instant in its own zone. Any other value stays as it is. */
    static Term local(Term moment) {
        return moment.kind() == Kind.TIMESTAMPTZ
                ? Terms.call("iso.to_local", Type.TIMESTAMP, moment, zoneOf(moment))
                        .with(moment.detail())
                : moment;
    }

    static Term instant(Term local, String zone) {
        return Terms.call("iso.to_instant", Type.TIMESTAMPTZ, local, Terms.text(zone))
                .with(local.detail().withZone(zone));
    }

    static Term rounded(Term time, int digits) {
        Term result = digits < time.detail().digits()
                ? Terms.call("iso.round", time.type(), time, Terms.whole(digits))
                : time;
        return result.with(time.detail().withDigits(digits));
    }

    String sessionZone() {
        return zoneName(session.getId());
    }

    @Override
    Term literal(String text, Type type) {
        if (type.kind() == Kind.DECIMAL) {
            return Literals.decimal(text);
        }
        if (type.kind() == Kind.VARBINARY) {
            return Literals.bytes(text);
        }
        if (type.kind() == Kind.INTERVAL) {
            return Literals.interval(text, USUAL_DIGITS);
        }
        Matcher fraction = FRACTION.matcher(text);
        int digits = fraction.find() ? fraction.group(1).length() : 0;
        if (hasClock(type) && digits > Detail.STORED.digits()) {
            throw Terms.unsupported("a time that is finer than microseconds");
        }
        Type actual =
                type.kind() == Kind.TIMESTAMP && ZONE.matcher(text.strip()).matches() ? Type.TIMESTAMPTZ : type;
        return Terms.folded(
                cast(Terms.text(text), new WrittenType(actual, hasClock(type) ? Integer.valueOf(digits) : null)),
                text,
                session);
    }

    Term cast(Term value, WrittenType written) {
        Type target = written.type();
        Integer size = written.size();
        if (hasClock(target)) {
            int digits = size == null ? USUAL_DIGITS : size;
            if (value.untyped()) {
                return Terms.literal(null, target).with(Detail.STORED.withDigits(digits));
            }
            return value.kind() == Kind.VARCHAR
                    ? parseTime(value, target, digits)
                    : rounded(cast(value, target), digits);
        }
        if (target.kind() == Kind.INTERVAL || Terms.holds(target, TrinoConversions::hasClock)) {
            throw Terms.unsupported("a cast to " + target);
        }
        Term result = cast(value, target);
        if (size == null) {
            return result;
        }
        return value.kind() == Kind.VARCHAR
                ? Terms.plain("left", result, Terms.whole(size))
                : Terms.call("trino.limit_length", target, result, Terms.whole(size));
    }

    @Override
    Term convert(Term value, Type target) {
        Type source = value.type();
        if (source.kind() == Kind.VARCHAR && target.fields().isEmpty() && target.kind() != Kind.INTERVAL) {
            return hasClock(target)
                    ? parseTime(value, target, Detail.STORED.digits())
                    : Terms.call("trino.cast", target, value);
        }
        if (target.kind() == Kind.VARCHAR) {
            return print(value);
        }
        if (source.kind() == Kind.BOOLEAN && target.isNumeric()) {
            return cast(Terms.plainCast(value, Type.TINYINT), target);
        }
        if (source.isNumeric() && (target.isNumeric() || target.kind() == Kind.BOOLEAN)) {
            boolean own = target.kind() == Kind.REAL
                    || target.kind() == Kind.BOOLEAN
                    || (source.isFloating() && !target.isFloating());
            return own ? Terms.call("trino.cast", target, value) : Terms.plainCast(value, target);
        }
        if (Terms.isMoment(source) && (Terms.isMoment(target) || target.kind() == Kind.TIME)) {
            Term local = source.kind() == Kind.DATE
                    ? value.with(Detail.STORED.withDigits(0))
                    : local(value).with(value.detail().withZone("UTC"));
            return target.kind() == Kind.TIMESTAMPTZ
                    ? instant(Terms.plainCast(local, Type.TIMESTAMP), sessionZone())
                    : Terms.plainCast(local, target);
        }
        throw Terms.unsupported("a cast from " + source + " to " + target);
    }

    @Override
    Type commonNumber(Type left, Type right) {
        if (left.isFloating() || right.isFloating()) {
            return left.kind() == Kind.DOUBLE || right.kind() == Kind.DOUBLE ? Type.DOUBLE : Type.REAL;
        }
        return Functions.commonType(List.of(left, right)).orElseThrow();
    }

    private static boolean hasClock(Type type) {
        return type.kind() == Kind.TIME || type.kind() == Kind.TIMESTAMP || type.kind() == Kind.TIMESTAMPTZ;
    }

    /** The zone of a text is known only if it is a literal. */
    private Term parseTime(Term text, Type target, int digits) {
        Detail detail = Detail.STORED.withDigits(digits);
        if (target.kind() == Kind.TIMESTAMPTZ) {
            String literal = text.literal();
            Matcher zone = ZONE.matcher(Strings.nullToEmpty(literal).strip());
            detail = detail.withZone(literal == null ? null : zone.matches() ? zoneName(zone.group(1)) : sessionZone());
        }
        return Terms.call("trino.cast", target, text, Terms.whole(digits)).with(detail);
    }

    private static Term print(Term value) {
        return switch (value.kind()) {
            case BOOLEAN, TINYINT, SMALLINT, INTEGER, BIGINT, DECIMAL -> Terms.plainCast(value, Type.VARCHAR);
            case REAL, DOUBLE, DATE -> Terms.call("trino.cast", Type.VARCHAR, value);
            case TIME, TIMESTAMP ->
                Terms.call(
                        "trino.cast",
                        Type.VARCHAR,
                        value,
                        Terms.whole(value.detail().digits()));
            case TIMESTAMPTZ ->
                Terms.plain(
                        "||",
                        print(local(value)),
                        Terms.text(" " + zoneOf(value).literal()));
            default -> throw Terms.unsupported("a cast from " + value.type() + " to VARCHAR");
        };
    }
}
