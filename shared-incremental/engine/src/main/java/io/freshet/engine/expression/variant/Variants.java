package io.freshet.engine.expression.variant;

import io.freshet.engine.expression.Overload;
import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Every variant. */
public final class Variants {
    private Variants() {}

    public static List<Overload> all() {
        return Stream.of(
                        FloatingPoint.functions(),
                        WholeNumbers.functions(),
                        TrinoCasts.functions(),
                        SparkCasts.functions(),
                        CalendarFields.functions(),
                        CalendarSteps.functions(),
                        Texts.functions(),
                        Patterns.functions(),
                        DateTexts.functions(),
                        Containers.functions(),
                        SubqueryChecks.functions(),
                        Encodings.functions(),
                        provided())
                .flatMap(List::stream)
                .toList();
    }

    private static List<Overload> provided() {
        return ServiceLoader.load(VariantProvider.class, Variants.class.getClassLoader()).stream()
                .flatMap(provider -> provider.get().functions().stream())
                .toList();
    }

    /** A variant that gives a text, or NULL, for two texts. */
    public static Overload ofTwoTexts(String name, BiFunction<String, String, Optional<String>> body) {
        return Row.function(name, row -> body.apply(row.text(0), row.text(1)).orElse(null));
    }
}
