package io.freshet.engine;

import com.google.common.primitives.Longs;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;

/** The options of a WITH clause, with the errors that all statements give about them. */
public final class Options {
    private final String subject;
    private final Map<String, String> values;

    /** Options of a subject that messages name, such as {@code source "orders"}. */
    public Options(String subject, Map<String, String> values) {
        this.subject = subject;
        this.values = new TreeMap<>(values);
    }

    /** Refuses the first option that is not one of these, naming the nearest that is. */
    public void allowOnly(Collection<String> known) {
        for (String name : values.keySet()) {
            if (!known.contains(name)) {
                String hint = Spelling.hint(name, known);
                String help = hint.isEmpty()
                        ? "; it takes " + (known.isEmpty() ? "none" : String.join(", ", new TreeSet<>(known)))
                        : hint;
                throw new FreshetException(
                        ErrorCode.INVALID_OPTION, "unknown option \"" + name + "\" for " + subject + help);
            }
        }
    }

    public Optional<String> get(String name) {
        return Optional.ofNullable(values.get(name));
    }

    public String require(String name) {
        return get(name)
                .orElseThrow(() ->
                        new FreshetException(ErrorCode.INVALID_OPTION, subject + " needs the option \"" + name + "\""));
    }

    /** The option in lower case, which must be one of these words. */
    public Optional<String> choice(String name, String... words) {
        Optional<String> value = get(name).map(text -> text.toLowerCase(Locale.ROOT));
        if (value.isPresent() && !List.of(words).contains(value.get())) {
            throw invalid(name, "one of " + String.join(", ", words));
        }
        return value;
    }

    public Optional<Boolean> flag(String name) {
        return choice(name, "true", "false").map(Boolean::valueOf);
    }

    public Optional<Long> number(String name, long least, long most) {
        return get(name).map(text -> {
            Long value = Longs.tryParse(text.strip());
            if (value == null || value < least || value > most) {
                throw invalid(name, "a whole number from " + least + " to " + most);
            }
            return value;
        });
    }

    /** The error for an option whose value is not what is expected, such as "a host and port". */
    public FreshetException invalid(String name, String expected) {
        return new FreshetException(
                ErrorCode.INVALID_OPTION,
                "option \"" + name + "\" of " + subject + " must be " + expected + ", not '" + values.get(name) + "'");
    }
}
