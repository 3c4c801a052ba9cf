package io.freshet.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Splitter;
import com.google.common.collect.Sets;
import com.google.common.io.Resources;
import io.freshet.sql.Dialect;
import io.freshet.sql.QueryContext;
import io.freshet.sql.dialect.DialectRules;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The expressions of a file among this package's resources.
 *
 * <p>A line stands for every choice among its {@code {a|b}}, in which {@code \|} is a plain bar. {@code @name = text} defines a
 * name for later lines. After a leading {@code ~}, floating-point results may differ in their last digits. After a leading {@code ?}, the
 * host may run out of bits on its way to a result that Freshet gives, and such rows are not compared. A line that starts with FROM is the rest of
 * a query, whose select list holds the cases after it. The cases before the first such line are computed for each row.
 */
record Cases(List<Case> scalars, List<Case> queries) {
    /** One expression, and the line that it comes from. */
    record Case(String sql, String from, boolean approximate, boolean hostMayOverflow, int line) {}

    private static final Pattern CHOICE = Pattern.compile("\\{([^{}]*)}");
    private static final Pattern NAME = Pattern.compile("@\\w+");
    private static final List<String> OPERATORS = List.of(
            "+",
            "-",
            "*",
            "/",
            "%",
            "=",
            "<>",
            "<",
            "<=",
            ">",
            ">=",
            "and",
            "or",
            "not",
            "in",
            "between",
            "like",
            "is null",
            "is distinct from");

    static Cases read(String file) throws IOException {
        Cases cases = new Cases(new ArrayList<>(), new ArrayList<>());
        Map<String, String> names = new HashMap<>();
        String from = "";
        List<String> lines = Resources.readLines(Resources.getResource("dialect/" + file), UTF_8);
        for (int number = 0; number < lines.size(); number++) {
            String line = lines.get(number);
            if (line.matches("@\\w+ = .*")) {
                names.put(
                        line.substring(0, line.indexOf(' ')), substitute(line.substring(line.indexOf('=') + 2), names));
            } else if (line.startsWith("FROM ")) {
                from = line;
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                for (String sql : new LinkedHashSet<>(expand(substitute(line.replaceFirst("^[~?] ", ""), names)))) {
                    (from.isEmpty() ? cases.scalars : cases.queries)
                            .add(new Case(sql, from, line.startsWith("~"), line.startsWith("?"), number + 1));
                }
            }
        }
        return cases;
    }

    /** The cases that one query can hold, by the rest of that query, in the file's order. */
    Map<String, List<String>> selectLists() {
        return queries.stream()
                .collect(Collectors.groupingBy(
                        Case::from, LinkedHashMap::new, Collectors.mapping(Case::sql, Collectors.toList())));
    }

    List<Case> all() {
        return Stream.concat(scalars.stream(), queries.stream()).toList();
    }

    /** The dialect's functions and operators that no case uses, but for the functions that a view refuses. */
    List<String> uncovered(Dialect dialect) {
        DialectRules rules = DialectRules.of(QueryContext.of(dialect, "public", Sample.ZONE));
        String text = all().stream()
                .map(Case::sql)
                .collect(Collectors.joining("\n"))
                .toLowerCase(Locale.ROOT)
                .replace("regexp ", "rlike ");
        Stream<String> functions = Sets.union(rules.functionNames(), rules.aggregateNames()).stream()
                .filter(name ->
                        !Pattern.compile("\\b" + name + "\\(").matcher(text).find())
                .filter(name ->
                        !new FreshetAnswers(dialect).scalar(name + "()").type().contains("cannot be maintained"));
        Stream<String> operators = Stream.concat(OPERATORS.stream(), rules.infixOperators().stream())
                .filter(name -> !text.contains(" " + name));
        return Stream.concat(functions, operators).toList();
    }

    private static String substitute(String text, Map<String, String> names) {
        return NAME.matcher(text)
                .replaceAll(name -> Matcher.quoteReplacement(requireNonNull(names.get(name.group()), name.group())));
    }

    private static List<String> expand(String text) {
        Matcher choice = CHOICE.matcher(text);
        if (!choice.find()) {
            return List.of(text.replace("\\|", "|"));
        }
        return Splitter.onPattern("(?<!\\\\)\\|")
                .splitToStream(choice.group(1))
                .flatMap(option ->
                        expand(text.substring(0, choice.start()) + option + text.substring(choice.end())).stream())
                .toList();
    }
}
