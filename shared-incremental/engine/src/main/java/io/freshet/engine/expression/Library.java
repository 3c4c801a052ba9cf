package io.freshet.engine.expression;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multimaps;
import java.util.List;
import java.util.Set;

/** Every function, by name. Of two overloads that fit a call equally well, the earlier one is taken. */
final class Library {
    private static final ImmutableListMultimap<String, ScalarFunction> FUNCTIONS = Multimaps.index(
            Iterables.<ScalarFunction>concat(List.of(
                    List.of(Casts.FUNCTION),
                    Logic.functions(),
                    Conditionals.functions(),
                    Comparisons.functions(),
                    Arithmetic.functions(),
                    DateArithmetic.functions(),
                    NestedValues.functions(),
                    Concatenation.functions(),
                    LikePattern.functions(),
                    Substrings.functions(),
                    TextFunctions.functions(),
                    Rounding.functions(),
                    MathFunctions.functions(),
                    Extraction.functions(),
                    Truncation.functions(),
                    DateFunctions.functions(),
                    DatePattern.functions())),
            ScalarFunction::name);

    private Library() {}

    static Set<String> names() {
        return FUNCTIONS.keySet();
    }

    static List<ScalarFunction> overloads(String name) {
        return FUNCTIONS.get(name);
    }
}
