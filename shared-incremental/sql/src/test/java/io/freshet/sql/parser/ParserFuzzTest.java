package io.freshet.sql.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.io.Resources;
import io.freshet.engine.FreshetException;
import io.freshet.sql.Dialect;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Damages good statements at random. {@code -Dfreshet.fuzz.trials} and {@code -Dfreshet.seed} make a longer or another run. */
class ParserFuzzTest {
    private static final int TRIALS = Integer.getInteger("freshet.fuzz.trials", 15_000);
    private static final Pattern PLACE = Pattern.compile("^line (\\d+), column (\\d+): \\S");
    private static final Pattern TOKEN = Pattern.compile("'[^']*'|\\w+|\\S");
    private static final List<String> ODDITIES = List.of(
            "'",
            "\"",
            "`",
            "$$",
            "$a$",
            "$1",
            "$99999999999",
            "?",
            "/*",
            "*/",
            "--",
            "\\",
            "\0",
            "\n",
            "\r\n",
            "\t",
            ";",
            "\uFEFF",
            "\uD800",
            "é",
            "😀",
            "E'\\u",
            "E'\\xff'",
            "E'\\U00110000'",
            "U&'\\12'",
            "X'f'",
            "B'2'",
            "r'",
            "'\\u12'",
            "''",
            "\"\"",
            "``",
            "1e",
            "1e999999999999",
            "0x",
            ".",
            "1.",
            "-1",
            "0",
            "2147483648",
            "99999999999999999999",
            "1L",
            "1.5BD",
            "::",
            "<",
            ">>",
            "=>",
            "[",
            "]",
            "{",
            "}",
            "@",
            "*",
            "NULL",
            "DEFAULT",
            "INTERVAL");

    @ParameterizedTest
    @EnumSource(Dialect.class)
    void anyTextIsAStatementOrAnErrorAtAPlaceWithinIt(Dialect dialect) throws IOException {
        List<List<String>> frames = corpus("statements.sql");
        List<List<String>> all = Stream.of(frames, corpus("queries.sql"), corpus("relational.sql"))
                .flatMap(List::stream)
                .toList();
        Random random =
                new Random(Long.getLong("freshet.seed", 1) * 31 + dialect.name().hashCode());
        int refused = 0;
        for (int trial = 0; trial < TRIALS; trial++) {
            String text = damaged(random.nextBoolean() ? frames : all, random);
            Throwable failure = catchThrowable(
                    () -> StatementParser.parse(new ScriptStatement(text, 1, 1), dialect, Set.of("freshet")));
            if (failure != null) {
                refused++;
                assertLocated(text, failure);
            }
            assertThat(split(text, dialect, 1 + random.nextInt(5)))
                    .as(text)
                    .isEqualTo(split(text, dialect, Integer.MAX_VALUE));
        }
        assertThat(refused).as("refusals").isBetween(TRIALS / 2, TRIALS * 99 / 100);
    }

    @Test
    void theStatementsAreGoodUntilDamaged() throws IOException {
        for (ScriptStatement statement : split(read("statements.sql"), Dialect.POSTGRES, Integer.MAX_VALUE)) {
            assertThat(StatementParser.parse(statement)).isNotNull();
        }
    }

    private static void assertLocated(String text, Throwable failure) {
        assertThat(failure).as(text).isInstanceOf(FreshetException.class);
        Matcher place = PLACE.matcher(failure.getMessage());
        String outcome = text + " gives " + failure.getMessage();
        assertThat(place.find()).as(outcome).isTrue();
        List<String> lines = Splitter.on('\n').splitToList(text);
        int line = Integer.parseInt(place.group(1));
        assertThat(line).as(outcome).isBetween(1, lines.size());
        assertThat(Integer.parseInt(place.group(2)))
                .as(outcome)
                .isBetween(1, lines.get(line - 1).length() + 1);
        assertThat(failure.getMessage()).as(text).doesNotContain("java.", "org.apache");
    }

    private static String damaged(List<List<String>> corpus, Random random) {
        List<String> tokens = new ArrayList<>(pick(corpus, random));
        for (int edits = 1 + random.nextInt(3); edits > 0 && !tokens.isEmpty(); edits--) {
            int at = random.nextInt(tokens.size());
            List<String> other = pick(corpus, random);
            String token = pick(random.nextBoolean() ? other : ODDITIES, random);
            switch (random.nextInt(8)) {
                case 0 -> tokens.remove(at);
                case 1 -> tokens.add(at, token);
                case 2 -> Collections.swap(tokens, at, random.nextInt(tokens.size()));
                case 3 -> tokens.subList(at, tokens.size()).clear();
                case 4 -> tokens.addAll(at, other.subList(random.nextInt(other.size()), other.size()));
                case 5 ->
                    tokens.set(
                            at,
                            new StringBuilder(tokens.get(at))
                                    .insert(random.nextInt(tokens.get(at).length() + 1), token)
                                    .toString());
                default -> tokens.set(at, token);
            }
        }
        return String.join("", Lists.transform(tokens, token -> token.matches("[:<>=|!$.-]") ? token : token + " "));
    }

    private static <T> T pick(List<T> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static List<List<String>> corpus(String name) throws IOException {
        return split(read(name), Dialect.POSTGRES, Integer.MAX_VALUE).stream()
                .map(statement -> TOKEN.matcher(statement.text())
                        .results()
                        .map(MatchResult::group)
                        .toList())
                .toList();
    }

    private static String read(String name) throws IOException {
        return Resources.toString(Dialect.class.getResource(name), StandardCharsets.UTF_8);
    }

    private static List<ScriptStatement> split(String text, Dialect dialect, int pieceLength) {
        ScriptSplitter splitter = new ScriptSplitter(dialect);
        List<ScriptStatement> statements = new ArrayList<>();
        Splitter.fixedLength(pieceLength).split(text).forEach(piece -> statements.addAll(splitter.feed(piece)));
        statements.addAll(splitter.finish());
        return statements;
    }
}
