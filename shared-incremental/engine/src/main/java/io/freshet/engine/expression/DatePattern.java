package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.DATE;
import static io.freshet.engine.type.Type.TIMESTAMP;
import static io.freshet.engine.type.Type.TIMESTAMPTZ;
import static io.freshet.engine.type.Type.VARCHAR;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.BytesColumn;
import io.freshet.engine.data.WideColumn;
import io.freshet.engine.type.Interval;
import io.freshet.engine.type.Kind;
import io.freshet.engine.type.Type;
import io.freshet.engine.value.Dates;
import io.freshet.engine.value.Zones;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A pattern of {@code to_char}, {@code to_timestamp} and {@code to_date}. A letter outside double quotes must be part of
 * a {@link DateToken}, so that a field of PostgreSQL's that is missing here is refused, not copied as text.
 */
final class DatePattern {
    private static final Pattern PIECE =
            Pattern.compile("(?<trim>FM|fm)?(?<token>(?!(?i)ssss|yyy(?!y)|iddd|[ap]\\.m)(?i:"
                    + Arrays.stream(DateToken.values()).map(DateToken::name).collect(Collectors.joining("|"))
                    + "))|\"(?<quoted>[^\"]*)\"|(?<plain>[^A-Za-z\"]|T(?![HMZ])|Z)");

    private final String pattern;
    private final List<Piece> pieces = new ArrayList<>();
    private final boolean inWholeSeconds;

    /**
     * A field, or else fixed text.
     *
     * @param texts the fixed text, or the field's names as they are written
     */
    record Piece(@Nullable DateToken token, boolean padded, List<byte[]> texts) {}

    private DatePattern(String pattern, boolean forReading) {
        this.pattern = pattern;
        Matcher piece = PIECE.matcher(pattern);
        for (int at = 0; at < pattern.length(); at = piece.end()) {
            if (!piece.region(at, pattern.length()).lookingAt()) {
                throw unsupported(at);
            }
            String spelling = piece.group("token");
            if (spelling == null) {
                String text = Objects.requireNonNullElse(piece.group("quoted"), piece.group());
                pieces.add(new Piece(null, false, List.of(text.getBytes(UTF_8))));
                continue;
            }
            DateToken token = DateToken.valueOf(Ascii.toUpperCase(spelling));
            if (forReading && !token.isReadable()) {
                throw unsupported(at);
            }
            pieces.add(new Piece(
                    token,
                    piece.group("trim") == null,
                    token.names().stream()
                            .map(name -> inCaseOf(spelling, name).getBytes(UTF_8))
                            .toList()));
        }
        inWholeSeconds = !pieces.isEmpty()
                && pieces.stream().noneMatch(one -> one.token == DateToken.MS || one.token == DateToken.US);
    }

    /** Events come nearly in order, so most are in the same second as the one before. */
    private boolean writesAlike(long instant, long other) {
        return inWholeSeconds
                && Math.floorDiv(instant, Dates.MICROS_PER_SECOND) == Math.floorDiv(other, Dates.MICROS_PER_SECOND);
    }

    static List<Overload> functions() {
        return List.of(
                writer(TIMESTAMP),
                spanWriter(Type.INTERVAL),
                spanWriter(Type.TIME),
                writer(TIMESTAMPTZ),
                reader("to_timestamp", TIMESTAMPTZ),
                reader("to_date", DATE));
    }

    private static Overload writer(Type source) {
        Function<String, DatePattern> parser = text -> new DatePattern(text, false);
        return Overload.of(
                "to_char", TextArgument.checking(1, parser, Overload.takes(VARCHAR, source, VARCHAR)), site -> {
                    TextArgument<DatePattern> patterns = new TextArgument<>(site, 1, parser);
                    ZoneId zone = source.equals(TIMESTAMPTZ) ? site.zone() : ZoneOffset.UTC;
                    boolean fixed = site.constant(1) != null;
                    return Kernels.bytes((in, row, out) -> {
                        DatePattern pattern = patterns.get(in, row);
                        long[] instants = in.longs(0);
                        if (fixed
                                && row > 0
                                && !in.skips(row - 1)
                                && pattern.writesAlike(instants[row - 1], instants[row])) {
                            out.repeatLast();
                        } else {
                            pattern.write(instants[row], zone, out);
                        }
                    });
                });
    }

    /** A time of day is written as the interval since midnight. */
    private static Overload spanWriter(Type source) {
        Function<String, DatePattern> parser = text -> new DatePattern(text, false);
        return Overload.of(
                "to_char", TextArgument.checking(1, parser, Overload.takes(VARCHAR, source, VARCHAR)), site -> {
                    TextArgument<DatePattern> patterns = new TextArgument<>(site, 1, parser);
                    return Kernels.bytes((in, row, out) -> patterns.get(in, row)
                            .write(
                                    in.column(0) instanceof WideColumn wide
                                            ? Interval.unpack(wide.high()[row], wide.low()[row])
                                            : new Interval(0, 0, in.longs(0)[row]),
                                    out));
                });
    }

    private static Overload reader(String name, Type result) {
        Function<String, DateReader> parser = text -> new DateReader(text, new DatePattern(text, true).pieces);
        return Overload.of(name, TextArgument.checking(1, parser, Overload.takes(result, VARCHAR, VARCHAR)), site -> {
            TextArgument<DateReader> readers = new TextArgument<>(site, 1, parser);
            return Kernels.longs((in, row) -> {
                long local = readers.get(in, row).read(in.bytes(0), row);
                return result.kind() == Kind.DATE
                        ? Dates.dayOf(local)
                        : Failures.checked(Zones.toInstant(local, in.zone()), result);
            });
        });
    }

    private static String inCaseOf(String spelling, String name) {
        if (Ascii.isLowerCase(spelling.charAt(0))) {
            return Ascii.toLowerCase(name);
        }
        return Ascii.isLowerCase(spelling.charAt(1)) ? name.charAt(0) + Ascii.toLowerCase(name.substring(1)) : name;
    }

    private FreshetException unsupported(int at) {
        return new FreshetException(
                ErrorCode.NOT_SUPPORTED,
                "pattern \"%s\" is not supported from \"%s\" on; put fixed text in double quotes"
                        .formatted(pattern, pattern.substring(at)));
    }

    private void write(long instant, ZoneId zone, BytesColumn.Builder out) {
        long local = Zones.toLocal(instant, zone);
        if (pattern.isEmpty()) {
            out.appendNull();
            return;
        }
        int filled = out.position();
        for (Piece piece : pieces) {
            DateToken token = piece.token();
            String offset = token == null ? null : token.ofOffset(local - instant);
            if (offset != null) {
                filled = Utf8.write(out, filled, offset.getBytes(UTF_8), 0, offset.length());
                continue;
            }
            if (token != null && piece.texts().isEmpty()) {
                boolean padded = piece.padded() || token == DateToken.MS || token == DateToken.US;
                filled = writeNumber(token.of(local), padded ? token.width() : 1, out, filled);
                continue;
            }
            byte[] text = piece.texts().get(token == null ? 0 : (int) token.of(local) - 1);
            filled = Utf8.write(out, filled, text, 0, text.length);
            for (int width = text.length; token != null && piece.padded() && width < token.width(); width++) {
                filled = Utf8.write(out, filled, ' ');
            }
        }
        out.closeValue(filled);
    }

    private void write(Interval span, BytesColumn.Builder out) {
        StringBuilder text = new StringBuilder();
        for (Piece piece : pieces) {
            DateToken token = piece.token();
            if (token == null) {
                text.append(new String(piece.texts().get(0), UTF_8));
            } else if (token == DateToken.AM || token == DateToken.PM) {
                text.append(new String(piece.texts().get(token.of(span) < 12 ? 0 : 1), UTF_8));
            } else {
                long value = token.of(span);
                boolean padded = piece.padded() || token == DateToken.MS || token == DateToken.US;
                text.append(Strings.padStart(Long.toString(value), padded ? token.width() : 1, '0'));
            }
        }
        if (pattern.isEmpty()) {
            out.appendNull();
        } else {
            out.append(text.toString());
        }
    }

    private static int writeNumber(long value, int width, BytesColumn.Builder out, int from) {
        int filled = value >= 10 || width > 1 ? writeNumber(value / 10, width - 1, out, from) : from;
        return Utf8.write(out, filled, '0' + (int) (value % 10));
    }
}
