package io.freshet.engine.expression;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class RequiredTextTest {
    private static final List<String> PIECES = List.of(
            "a",
            "b",
            "ab",
            "ba",
            "😀",
            ".",
            "\\.",
            "\\b",
            "\\d",
            "\\x61",
            "\\Qa\\E",
            "\\pL",
            "^",
            "$",
            "|",
            "?",
            "*",
            "+",
            "{2}",
            "{0,1}",
            "{",
            "(",
            ")",
            "(?:",
            "(?i)",
            "(a|^)",
            "(b😀?)",
            "[",
            "]",
            "[ab]",
            "[^]a]",
            "[[:alpha:](]");

    @Test
    void neverPassesOverTheFirstMatch() {
        Random random = new Random(1);
        int narrowed = 0;
        for (int round = 0; round < 10_000; round++) {
            Pattern pattern;
            try {
                pattern = Pattern.compile(
                        some(PIECES, 6, random), random.nextBoolean() ? Pattern.LONGEST_MATCH : Pattern.MULTILINE);
            } catch (PatternSyntaxException e) {
                continue;
            }
            RequiredText required = RequiredText.of(pattern);
            for (int trial = 0; trial < 8; trial++) {
                String subject = some(List.of("a", "b", "ab", "A", "1", ".", "]", "{", "\n", "😀"), 9, random);
                int start = required.earliestStart(subject);
                narrowed += start > 0 ? 1 : 0;
                assertThat(start < 0 ? "" : match(pattern.matcher(subject), start))
                        .as("%s in %s", pattern, subject)
                        .isEqualTo(match(pattern.matcher(subject), 0));
            }
        }
        assertThat(narrowed).isGreaterThan(1000);
    }

    @Test
    void findsTheNameOfAParameter() {
        assertThat(RequiredText.of(RegexSyntax.compile("(&|^)id=([^&]*)", ""))).isEqualTo(new RequiredText("id=", 1));
    }

    private static String match(Matcher matcher, int from) {
        return matcher.find(from) ? matcher.start() + "-" + matcher.end() : "";
    }

    private static String some(List<String> pieces, int most, Random random) {
        return random.ints(1 + random.nextInt(most), 0, pieces.size())
                .mapToObj(pieces::get)
                .collect(Collectors.joining());
    }
}
