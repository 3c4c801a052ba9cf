package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.VARCHAR;

import com.google.common.base.Strings;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.Column;
import io.freshet.engine.data.DoubleColumn;
import io.freshet.engine.value.TextForms;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A pattern of {@code to_char} for numbers: {@code FM}, then digits with commas, then a point and more digits. */
record NumberPattern(boolean trimmed, String whole, String fraction, String suffix) {
    private static final Pattern SHAPE = Pattern.compile("(?i)(FM)?([09][09,G]{0,99})?(?:[.D]([09]{1,99}))?([% ]*)");

    static List<Overload> functions() {
        Overload.Typing typing =
                operands -> operands.size() == 2 && operands.type(0).isNumeric()
                        ? Signature.of(VARCHAR, operands.type(0), VARCHAR)
                        : null;
        return List.of(Overload.of("to_char", TextArgument.checking(1, NumberPattern::parse, typing), site -> {
            TextArgument<NumberPattern> patterns = new TextArgument<>(site, 1, NumberPattern::parse);
            return Kernels.bytes((in, row, out) -> out.append(patterns.get(in, row)
                    .write(exact(site, in.column(0), row), site.parameter(0).isFloating())));
        }));
    }

    private static NumberPattern parse(String text) {
        Matcher shape = SHAPE.matcher(text);
        if (!shape.matches() || shape.group(2) == null) {
            throw new FreshetException(
                    ErrorCode.NOT_SUPPORTED,
                    "pattern \"%s\" is not supported for a number; write one like FM999,990.00".formatted(text));
        }
        return new NumberPattern(
                shape.group(1) != null, shape.group(2), Objects.toString(shape.group(3), ""), shape.group(4));
    }

    private static BigDecimal exact(CallSite site, Column column, int row) {
        if (!(column instanceof DoubleColumn doubles)) {
            return new BigDecimal(TextForms.formatValue(site.parameter(0), column, row, site.zone()));
        }
        if (!Double.isFinite(doubles.get(row))) {
            throw Failures.invalid("to_char takes only finite numbers");
        }
        return new BigDecimal(doubles.get(row));
    }

    /** A number with too many digits shows a {@code #} for each place. */
    private String write(BigDecimal value, boolean floating) {
        BigDecimal rounded =
                value.setScale(fraction.length(), floating ? RoundingMode.HALF_EVEN : RoundingMode.HALF_UP);
        String digits = Strings.padStart(rounded.unscaledValue().abs().toString(), Math.max(1, fraction.length()), '0');
        int left = digits.length() - fraction.length();
        String places = rounded.signum() == 0 ? "0".repeat(fraction.length()) : digits.substring(left);
        boolean overflows = left > whole.chars().filter(Character::isDigit).count();
        int zerosFrom = overflows ? 0 : whole.contains("0") ? whole.indexOf('0') : whole.length();
        StringBuilder text = new StringBuilder();
        for (int at = whole.length() - 1; at >= 0 && (left > 0 || at >= zerosFrom); at--) {
            text.append(
                    !Character.isDigit(whole.charAt(at))
                            ? ','
                            : overflows ? '#' : left > 0 ? digits.charAt(--left) : '0');
        }
        text.append(rounded.signum() < 0 ? "-" : "").reverse();
        if (trimmed && !overflows) {
            int end = places.length();
            while (end > fraction.lastIndexOf('0') + 1 && places.charAt(end - 1) == '0') {
                end--;
            }
            places = places.substring(0, end);
            text.append(text.isEmpty() && places.isEmpty() ? "0" : "");
        }
        return Strings.padStart(text.toString(), trimmed ? 0 : whole.length() + 1, ' ')
                + (fraction.isEmpty() ? "" : "." + (overflows ? "#".repeat(fraction.length()) : places))
                + suffix;
    }
}
