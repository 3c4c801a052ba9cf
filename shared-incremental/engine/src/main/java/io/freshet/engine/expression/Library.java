package io.freshet.engine.expression;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import com.google.common.collect.Multimaps;
import io.freshet.engine.expression.variant.Variants;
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
                    DatePattern.functions(),
                    RegexFunctions.functions(),
                    ArrayFunctions.functions(),
                    MapFunctions.functions(),
                    JsonAccess.functions(),
                    JsonEdits.functions(),
                    JsonValues.functions(),
                    IntegerFunctions.functions(),
                    BinaryFunctions.functions(),
                    Templates.functions(),
                    IntervalFunctions.functions(),
                    NumberPattern.functions())),
            ScalarFunction::name);

    private static final ImmutableMap<String, Overload> VARIANTS =
            Maps.uniqueIndex(Iterables.concat(Variants.all(), List.of(Conditionals.TRY)), Overload::name);

    private Library() {}

    static Set<String> names() {
        return FUNCTIONS.keySet();
    }

    static List<ScalarFunction> overloads(String name) {
        String plain = withoutTry(name);
        ScalarFunction variant = HostCalls.isHosted(plain) ? HostCalls.overload(plain) : VARIANTS.get(plain);
        return variant == null ? FUNCTIONS.get(plain) : List.of(variant);
    }

    static Set<String> variantNames() {
        return VARIANTS.keySet();
    }

    static String withoutTry(String name) {
        return name.startsWith(Functions.TRY) ? name.substring(Functions.TRY.length()) : name;
    }
}
