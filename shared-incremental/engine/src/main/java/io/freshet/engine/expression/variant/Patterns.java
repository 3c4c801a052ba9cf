package io.freshet.engine.expression.variant;

import static com.google.common.base.Preconditions.checkArgument;

import io.freshet.engine.ErrorCode;
import io.freshet.engine.FreshetException;
import io.freshet.engine.expression.Failures;
import io.freshet.engine.expression.Overload;
import io.freshet.engine.expression.TextArgument;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Regular expressions in Java's syntax. The pattern is the second argument. */
final class Patterns {
    private interface Search {
        @Nullable
        Object apply(Matcher matcher, Row row);
    }

    private Patterns() {}

    static List<Overload> functions() {
        return List.of(
                search("regex.like", (matcher, row) -> matcher.find()),
                search("regex.extract", (matcher, row) -> {
                    int group = group(matcher, row);
                    return matcher.find() ? matcher.group(group) : null;
                }),
                search("regex.count", (matcher, row) -> matcher.results().count()),
                search("regex.extract_all", (matcher, row) -> {
                    int group = group(matcher, row);
                    return matcher.results().map(match -> match.group(group)).toList();
                }),
                search("regex.split", Patterns::split),
                search("regex.replace", Patterns::replace));
    }

    private static Overload search(String name, Search search) {
        return Overload.variant(name, site -> {
            TextArgument<Pattern> patterns = new TextArgument<>(site, 1, Pattern::compile);
            return Row.kernel(site, row -> {
                try {
                    return search.apply(patterns.get(row.in(), row.row()).matcher(row.text(0)), row);
                } catch (StackOverflowError e) {
                    // It depends on the thread, so a NULL now might not be one when the row is taken away.
                    throw new FreshetException(
                            ErrorCode.LIMIT_EXCEEDED,
                            "a text is too long for the repeated group in the pattern " + row.text(1));
                }
            });
        });
    }

    private static int group(Matcher matcher, Row row) {
        checkArgument(
                row.whole(2) >= 0 && row.whole(2) <= matcher.groupCount(), "the pattern has no group %s", row.whole(2));
        return (int) row.whole(2);
    }

    private static List<String> split(Matcher matcher, Row row) {
        String text = row.text(0);
        List<String> parts = new ArrayList<>();
        int start = 0;
        for (; matcher.find(); start = matcher.end()) {
            parts.add(text.substring(start, matcher.start()));
        }
        parts.add(text.substring(start));
        return parts;
    }

    private static String replace(Matcher matcher, Row row) {
        StringBuilder result = new StringBuilder();
        String replacement = row.text(2);
        try {
            while (matcher.find()) {
                matcher.appendReplacement(result, replacement);
                Texts.checkGrowth(result.length());
            }
        } catch (IndexOutOfBoundsException e) {
            throw Failures.invalid("the replacement names a group that the pattern lacks");
        }
        return matcher.appendTail(result).toString();
    }
}
