package io.freshet.engine.expression.variant;

import io.freshet.engine.expression.Overload;
import java.util.List;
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
                        Encodings.functions())
                .flatMap(List::stream)
                .toList();
    }
}
