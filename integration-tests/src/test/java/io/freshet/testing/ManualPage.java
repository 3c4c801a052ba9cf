package io.freshet.testing;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The SQL examples of one page of the manual, with their Kafka addresses turned to new topics of the shared broker. */
public record ManualPage(String script) {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```sql\n(.*?)^```");
    private static final Pattern TOPIC = Pattern.compile("\\btopic = '.*?'");

    /** The paths, from the project's root, of the pages that have SQL. */
    public static List<String> all() throws IOException {
        List<String> pages = new ArrayList<>();
        try (Stream<Path> docs = Files.list(SparkInstallation.PROJECT.resolve("docs"))) {
            for (String page : Stream.concat(Stream.of("README.md"), docs.map(file -> "docs/" + file.getFileName()))
                    .toList()) {
                if (page.endsWith(".md") && !blocks(page).isEmpty()) {
                    pages.add(page);
                }
            }
        }
        return pages;
    }

    /** A page's examples, after the statements that make what they take for granted. */
    public static ManualPage read(String page, String given) throws IOException {
        return new ManualPage(TOPIC.matcher(given + "\n" + blocks(page))
                .replaceAll(topic -> "topic = '" + Services.kafka().createTopic(1) + "'")
                .replaceAll("[\\w.]+:9092", Services.kafka().address()));
    }

    private static String blocks(String page) throws IOException {
        return BLOCK.matcher(Files.readString(SparkInstallation.PROJECT.resolve(page)))
                .results()
                .map(block -> block.group(1))
                .collect(Collectors.joining());
    }

    public ManualPage with(String pattern, String replacement) {
        return new ManualPage(script.replaceAll(pattern, Matcher.quoteReplacement(replacement)));
    }

    public List<String> statements() {
        return Splitter.onPattern("(?m);( +--.*)?$(?!\\n  )")
                .trimResults()
                .omitEmptyStrings()
                .splitToList(script);
    }
}
