package io.freshet.engine.expression;

import static io.freshet.engine.type.Type.BOOLEAN;
import static io.freshet.engine.type.Type.INTEGER;
import static io.freshet.engine.type.Type.VARCHAR;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.data.JavaValues;
import io.freshet.engine.type.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Searches texts with regular expressions. The text comes first, the pattern second, and any flags last. */
final class RegexFunctions {
    private static final Type TEXTS = Type.array(VARCHAR);
    private static final int LONGEST_RESULT = 16 << 20;

    private RegexFunctions() {}

    /** One row's search; {@code global} is the flag {@code g}. */
    private record Search(Matcher matcher, RequiredText required, String text, boolean global, Batch in, int row) {
        boolean findFirst() {
            int start = required.earliestStart(text);
            return start >= 0 && matcher.find(start);
        }
    }

    private record Compiled(Pattern pattern, RequiredText required) {
        Compiled(Pattern pattern) {
            this(pattern, RequiredText.of(pattern));
        }
    }

    /** Gives a value as {@link JavaValues} takes it. */
    private interface Body {
        @Nullable
        Object apply(Search search);
    }

    static List<Overload> functions() {
        Body finds = Search::findFirst;
        Body misses = search -> !search.findFirst();
        List<Overload> functions = new ArrayList<>(List.of(
                fixed("~", "", BOOLEAN, finds),
                fixed("~*", "i", BOOLEAN, finds),
                fixed("!~", "", BOOLEAN, misses),
                fixed("!~*", "i", BOOLEAN, misses),
                fixed(
                        "substring",
                        "",
                        VARCHAR,
                        search -> search.findFirst() ? groups(search.matcher).get(0) : null),
                fixed("regexp_substr", "", VARCHAR, search -> search.findFirst() ? search.matcher.group() : null),
                fixed(
                        "regexp_count",
                        "",
                        INTEGER,
                        search -> matches(search, true).size()),
                function("similar_to", BOOLEAN, 2, "\\", RegexFunctions::similar, finds),
                function("similar_to", BOOLEAN, 3, null, RegexFunctions::similar, finds)));
        functions.addAll(flagged("regexp_like", BOOLEAN, 2, false, finds));
        functions.addAll(
                flagged("regexp_match", TEXTS, 2, false, search -> search.findFirst() ? groups(search.matcher) : null));
        functions.addAll(
                flagged("regexp_matches_array", Type.array(TEXTS), 2, true, search -> matches(search, search.global)));
        functions.addAll(flagged("regexp_split_to_array", TEXTS, 2, false, RegexFunctions::split));
        functions.addAll(flagged("regexp_replace", VARCHAR, 3, true, RegexFunctions::replace));
        return functions;
    }

    private static Pattern similar(String pattern, String escape) {
        return RegexSyntax.compile(RegexSyntax.ofSimilar(pattern, escape), "");
    }

    private static Overload fixed(String name, String flags, Type result, Body body) {
        return function(name, result, 2, flags, RegexSyntax::compile, body);
    }

    private static List<Overload> flagged(String name, Type result, int arity, boolean takesGlobal, Body body) {
        BiFunction<String, String, Pattern> compiler = (pattern, flags) -> {
            if (!takesGlobal && flags.contains("g")) {
                throw Failures.invalid(name + " does not take the flag g");
            }
            return RegexSyntax.compile(pattern, flags);
        };
        return List.of(
                function(name, result, arity, "", compiler, body),
                function(name, result, arity + 1, null, compiler, body));
    }

    /** Without fixed options, the last argument gives them. A pattern is compiled again only when it or they change. */
    private static Overload function(
            String name,
            Type result,
            int arity,
            @Nullable String fixedOptions,
            BiFunction<String, String, Pattern> compiler,
            Body body) {
        Signature signature = Signature.uniform(result, VARCHAR, arity);
        Overload.Typing typing = operands -> {
            String options =
                    fixedOptions != null || operands.size() != arity ? fixedOptions : operands.literal(arity - 1);
            return options == null
                    ? signature
                    : TextArgument.checking(1, pattern -> compiler.apply(pattern, options), any -> signature)
                            .resolve(operands);
        };
        return Overload.of(name, typing, site -> {
            Function<String, TextArgument<Compiled>> withOptions =
                    options -> new TextArgument<>(site, 1, pattern -> new Compiled(compiler.apply(pattern, options)));
            TextArgument<TextArgument<Compiled>> varying = new TextArgument<>(site, arity - 1, withOptions);
            TextArgument<Compiled> fixed = fixedOptions == null ? null : withOptions.apply(fixedOptions);
            KnownResults known = IntStream.range(1, arity).allMatch(index -> site.constant(index) != null)
                    ? new KnownResults()
                    : null;
            return Kernels.values((in, row, out) -> {
                Function<String, @Nullable Object> search = text -> {
                    Compiled compiled = (fixed == null ? varying.get(in, row) : fixed).get(in, row);
                    boolean global =
                            fixed == null && in.bytes(arity - 1).string(row).contains("g");
                    return body.apply(
                            new Search(compiled.pattern.matcher(text), compiled.required, text, global, in, row));
                };
                String text = in.bytes(0).string(row);
                JavaValues.append(result, out, known == null ? search.apply(text) : known.get(text, search));
            });
        });
    }

    /** The groups of a match, or the whole of it if the pattern has none. */
    private static List<@Nullable String> groups(Matcher matcher) {
        List<@Nullable String> groups = new ArrayList<>();
        for (int group = Math.min(1, matcher.groupCount()); group <= matcher.groupCount(); group++) {
            groups.add(matcher.group(group));
        }
        return groups;
    }

    private static List<Object> matches(Search search, boolean global) {
        List<Object> matches = new ArrayList<>();
        while ((global || matches.isEmpty()) && findNext(search)) {
            matches.add(groups(search.matcher));
        }
        return matches;
    }

    /** After an empty match RE2/J moves on by one UTF-16 unit, which may be half a character. */
    private static boolean findNext(Search search) {
        boolean found = search.matcher.find();
        int at = found ? search.matcher.start() : search.text.length();
        return (at < search.text.length() && Character.isLowSurrogate(search.text.charAt(at)))
                ? search.matcher.find(at + 1)
                : found;
    }

    /** An empty match at either end, or straight after another match, splits nothing. */
    private static List<String> split(Search search) {
        List<String> parts = new ArrayList<>();
        int done = 0;
        while (findNext(search)) {
            if (search.matcher.start() < search.text.length() && search.matcher.end() > done) {
                parts.add(search.text.substring(done, search.matcher.start()));
                done = search.matcher.end();
            }
        }
        parts.add(search.text.substring(done));
        return parts;
    }

    private static String replace(Search search) {
        String replacement = search.in.bytes(2).string(search.row);
        StringBuilder result = new StringBuilder();
        int done = 0;
        for (boolean more = true; more && findNext(search); more = search.global) {
            result.append(search.text, done, search.matcher.start());
            substitute(replacement, search.matcher, result);
            done = search.matcher.end();
        }
        return result.append(search.text, done, search.text.length()).toString();
    }

    private static void substitute(String replacement, Matcher matcher, StringBuilder result) {
        for (int at = 0; at < replacement.length(); at++) {
            char escaped =
                    replacement.charAt(at) == '\\' && at + 1 < replacement.length() ? replacement.charAt(at + 1) : 0;
            int group = "&123456789".indexOf(escaped);
            if (group < 0) {
                result.append(replacement.charAt(at));
            } else if (group <= matcher.groupCount()) {
                result.append(Objects.toString(matcher.group(group), ""));
            }
            at += group >= 0 || escaped == '\\' ? 1 : 0;
            if (result.length() > LONGEST_RESULT) {
                throw new FreshetException(ErrorCode.LIMIT_EXCEEDED, "the result of regexp_replace would pass 16 MiB");
            }
        }
    }
}
