package io.freshet.sql.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.sql.Dialect;
import io.freshet.sql.QueryContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Keeps the lists of names in {@code docs/functions.md} equal to the dialects'. With {@code -Dfreshet.rewrite=true} it writes them. */
class FunctionReferenceTest {
    private static final Path PAGE = Path.of("../../docs/functions.md");
    private static final String START = "<!-- generated -->\n";
    private static final String END = "<!-- end -->";
    private static final int WIDTH = 120;

    @Test
    void thePageListsEveryDialectsFunctions() throws IOException {
        String page = Files.readString(PAGE);
        String current = page.substring(0, page.indexOf(START) + START.length())
                + section("Shell", Dialect.POSTGRES) + section("Trino", Dialect.TRINO) + section("Spark", Dialect.SPARK)
                + "\n" + page.substring(page.indexOf(END));
        if (Boolean.getBoolean("freshet.rewrite")) {
            Files.writeString(PAGE, current);
        }
        assertThat(Files.readString(PAGE))
                .as("docs/functions.md; -Dfreshet.rewrite=true updates it")
                .isEqualTo(current);
    }

    private static String section(String title, Dialect dialect) {
        DialectRules rules = DialectRules.of(QueryContext.of(dialect, "public", ZoneOffset.UTC));
        return "\n**" + title + "**\n\n" + list("Scalar", rules.functionNames())
                + list("Aggregate", rules.aggregateNames());
    }

    private static String list(String kind, Set<String> names) {
        StringBuilder text = new StringBuilder("- " + kind + " (" + names.size() + "):");
        for (String name : names.stream().sorted().toList()) {
            boolean full = text.length() - text.lastIndexOf("\n") + name.length() + 3 > WIDTH;
            text.append(full ? "\n  `" : " `").append(name).append('`');
        }
        return text + "\n";
    }
}
