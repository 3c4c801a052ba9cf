package io.freshet.engine.value;

import io.freshet.engine.type.Interval;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.HashSet;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Intervals as text: PostgreSQL's own style out; that style, SQL's and ISO 8601's in. */
final class IntervalText {
    private static final String NUMBER = "(?:\\d{1,30}(?:\\.\\d{0,30})?|\\.\\d{1,30})";
    private static final Pattern PART = Pattern.compile("\\s*(?<sign>[+-]?)\\s*(?:"
            + "(?<hours>\\d{1,30}):(?<minutes>[0-5]?\\d)(?::(?<seconds>[0-5]?\\d(?:\\.\\d{0,30})?))?"
            + "|(?<years>\\d{1,30})-(?<months>1[01]|0?\\d)"
            + "|(?<amount>" + NUMBER + ")\\s*(?<unit>[a-z]*))(?<![\\d.](?=[\\d.:+-]))[\\s,]*");
    private static final Pattern CLOCK_AHEAD = Pattern.compile("[+-]?\\d+:");
    private static final Pattern ISO_PART = Pattern.compile("(t?)([+-]?" + NUMBER + ")([ymwdhs])");

    private BigDecimal months = BigDecimal.ZERO;
    private BigDecimal days = BigDecimal.ZERO;
    private BigDecimal micros = BigDecimal.ZERO;
    private final Set<DateUnit> seen = new HashSet<>();

    private IntervalText() {}

    static String format(Interval interval) {
        StringBuilder text = new StringBuilder();
        int[] amounts = {interval.months() / 12, interval.months() % 12, interval.days()};
        String[] units = {" year", " mon", " day"};
        boolean afterNegative = false;
        for (int i = 0; i < amounts.length; i++) {
            if (amounts[i] != 0) {
                text.append(text.isEmpty() ? "" : " ").append(afterNegative && amounts[i] > 0 ? "+" : "");
                text.append(amounts[i]).append(units[i]).append(amounts[i] == 1 ? "" : "s");
                afterNegative = amounts[i] < 0;
            }
        }
        if (interval.micros() != 0 || text.isEmpty()) {
            text.append(text.isEmpty() ? "" : " ").append(interval.micros() < 0 ? "-" : afterNegative ? "+" : "");
            DateTimeText.appendTime(text, interval.micros());
        }
        return text.toString();
    }

    /** The interval, unless the text is malformed or a field overflows. */
    static Optional<Interval> parse(String source) {
        String text = source.strip().toLowerCase(Locale.ROOT);
        IntervalText sum = new IntervalText();
        boolean ago = text.endsWith(" ago");
        boolean valid = text.startsWith("p")
                ? sum.readIso(text)
                : sum.readParts(text.substring(text.startsWith("@") ? 1 : 0, text.length() - (ago ? 4 : 0)));
        if (!valid || sum.seen.isEmpty()) {
            return Optional.empty();
        }
        BigDecimal sign = BigDecimal.valueOf(ago ? -1 : 1);
        try {
            return Optional.of(new Interval(
                    sum.months.multiply(sign).intValueExact(),
                    sum.days.multiply(sign).intValueExact(),
                    sum.micros
                            .multiply(sign)
                            .setScale(0, RoundingMode.HALF_EVEN)
                            .longValueExact()));
        } catch (ArithmeticException e) {
            return Optional.empty();
        }
    }

    private boolean readParts(String text) {
        Matcher part = PART.matcher(text);
        for (int at = 0; at < text.length(); at = part.end()) {
            if (!part.region(at, text.length()).lookingAt() || !readPart(part, text)) {
                return false;
            }
        }
        return true;
    }

    private boolean readPart(Matcher part, String text) {
        if (part.group("hours") != null) {
            return add(signed(part, "hours"), DateUnit.HOUR)
                    && add(signed(part, "minutes"), DateUnit.MINUTE)
                    && add(signed(part, "seconds"), DateUnit.SECOND);
        }
        if (part.group("years") != null) {
            return add(signed(part, "years"), DateUnit.YEAR) && add(signed(part, "months"), DateUnit.MONTH);
        }
        BigDecimal amount = signed(part, "amount");
        if (!part.group("unit").isEmpty()) {
            return DateUnit.find(part.group("unit"))
                    .map(unit -> add(amount, unit))
                    .orElse(false);
        }
        if (part.end() == text.length()) {
            return add(amount, DateUnit.SECOND);
        }
        return CLOCK_AHEAD.matcher(text).region(part.end(), text.length()).lookingAt() && add(amount, DateUnit.DAY);
    }

    private static BigDecimal signed(Matcher part, String group) {
        String digits = part.group(group);
        return digits == null ? BigDecimal.ZERO : new BigDecimal(part.group("sign") + digits);
    }

    private boolean readIso(String text) {
        Matcher part = ISO_PART.matcher(text);
        boolean inTime = false;
        for (int at = 1; at < text.length(); at = part.end()) {
            if (!part.region(at, text.length()).lookingAt()) {
                return false;
            }
            inTime |= !part.group(1).isEmpty();
            String letter = part.group(3);
            DateUnit unit = letter.equals("m") && !inTime
                    ? DateUnit.MONTH
                    : DateUnit.find(letter).orElseThrow();
            if (inTime != (unit.compareTo(DateUnit.DAY) < 0) || !add(new BigDecimal(part.group(2)), unit)) {
                return false;
            }
        }
        return true;
    }

    /** Adds an amount of a unit not yet seen. A fraction of a year is rounded to months; other fractions spill down. */
    private boolean add(BigDecimal amount, DateUnit unit) {
        if (unit == DateUnit.MONTH) {
            BigDecimal whole = amount.setScale(0, RoundingMode.DOWN);
            months = months.add(whole);
            addDays(amount.subtract(whole).multiply(BigDecimal.valueOf(Dates.DAYS_PER_MONTH)));
        } else if (unit.months() > 0) {
            months = months.add(
                    amount.multiply(BigDecimal.valueOf(unit.months())).setScale(0, RoundingMode.HALF_EVEN));
        } else if (unit.micros() >= Dates.MICROS_PER_DAY) {
            addDays(amount.multiply(BigDecimal.valueOf(unit.micros() / Dates.MICROS_PER_DAY)));
        } else {
            micros = micros.add(amount.multiply(BigDecimal.valueOf(unit.micros())));
        }
        return seen.add(unit);
    }

    private void addDays(BigDecimal amount) {
        BigDecimal whole = amount.setScale(0, RoundingMode.DOWN);
        days = days.add(whole);
        micros = micros.add(amount.subtract(whole).multiply(BigDecimal.valueOf(Dates.MICROS_PER_DAY)));
    }
}
