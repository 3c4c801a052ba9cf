package io.freshet.sql.parser;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import io.freshet.engine.FreshetException;
import io.freshet.engine.type.Field;
import io.freshet.engine.type.Schema;
import io.freshet.sql.Dialect;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.RowFormat;
import io.freshet.sql.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUtil;

/**
 * The text of a CREATE, changed as an ALTER changes what it defines. All else stays as its author wrote it, and so does
 * a text that lacks the list in question.
 */
public final class DefinitionText {
    private final String text;
    private final Dialect dialect;

    /** A list in parentheses at the statement's top level, with the two words before it, the nearest last. */
    private record Group(String secondLast, String last, int open, int close, List<Item> items) {
        boolean holdsOptions() {
            return last.equals("with") || secondLast.equals("encode");
        }
    }

    /** One of a list's items, without the space around it. Its name is what comes before an equals sign. */
    private record Item(String first, String name, int start, int end) {}

    public DefinitionText(String text, Dialect dialect) {
        this.text = ScriptStatement.of(text).text().isEmpty()
                ? text
                : ScriptStatement.of(text).text();
        this.dialect = dialect;
    }

    /** The text of a source or table that a host has built from columns, a key, options and a format. */
    public static DefinitionText of(Statement.CreateRelation statement, Dialect dialect) {
        Schema columns = statement.columns();
        List<String> names = Lists.transform(columns.names(), name -> spell(new Name(null, name), dialect));
        List<String> items =
                new ArrayList<>(Streams.zip(names.stream(), columns.types().stream(), (name, type) -> name + " " + type)
                        .toList());
        if (!statement.primaryKey().isEmpty()) {
            items.add("PRIMARY KEY (" + String.join(", ", Lists.transform(statement.primaryKey(), names::get)) + ")");
        }
        RowFormat format = statement.format();
        DefinitionText text = new DefinitionText(
                "CREATE %s %s (%s)%s%s"
                        .formatted(
                                statement instanceof Statement.CreateSource ? "SOURCE" : "TABLE",
                                spell(statement.name(), dialect),
                                String.join(", ", items),
                                statement.options().isEmpty() ? "" : " WITH ()",
                                format == null
                                        ? ""
                                        : (" FORMAT " + format.format() + " ENCODE " + format.encoding())
                                                .toUpperCase(Locale.ROOT)),
                dialect);
        for (Map.Entry<String, String> option : statement.options().entrySet()) {
            text = text.withOption(option.getKey(), option.getValue());
        }
        return text;
    }

    public String text() {
        return text;
    }

    /** Whether this is a sink whose query selects {@code *} straight from a relation. */
    public boolean isSinkOfAllColumns(Set<String> catalogNames) {
        try {
            return StatementParser.parse(ScriptStatement.of(text), dialect, catalogNames)
                            instanceof Statement.CreateSink sink
                    && sink.query().syntax() instanceof SqlSelect select
                    && select.getFrom() != null
                    && SqlUtil.stripAs(select.getFrom()) instanceof SqlIdentifier
                    && select.getSelectList().stream()
                            .anyMatch(item -> item instanceof SqlIdentifier name && name.isStar());
        } catch (FreshetException e) {
            return false;
        }
    }

    public boolean hasOption(String name) {
        return groups().stream()
                .filter(Group::holdsOptions)
                .flatMap(group -> group.items().stream())
                .anyMatch(item -> item.name().equals(name));
    }

    /** A name as a statement writes it. */
    public static String spell(Name name, Dialect dialect) {
        String quote = dialect.isSpark() ? "`" : "\"";
        return Stream.concat(Stream.ofNullable(name.schema()), Stream.of(name.name()))
                .map(part -> part.matches("[a-z_][a-z0-9_]*") && !Keywords.isReserved(part)
                        ? part
                        : quote + part.replace(quote, quote + quote) + quote)
                .collect(Collectors.joining("."));
    }

    public DefinitionText withOption(String name, String value) {
        return with(name, assignment(name, literal(value)));
    }

    public DefinitionText withSecret(String name, Name secret) {
        return with(name, assignment(name, "SECRET " + spell(secret, dialect)));
    }

    /** Sets an option in every list that has it. */
    public DefinitionText withEvery(String name, String value) {
        DefinitionText result = this;
        for (Item item : Lists.reverse(groups().stream()
                .filter(Group::holdsOptions)
                .flatMap(group -> group.items().stream())
                .toList())) {
            if (item.name().equals(name)) {
                result = result.replacing(item.start(), item.end(), assignment(name, literal(value)));
            }
        }
        return result;
    }

    private String assignment(String name, String value) {
        return (name.matches("[a-z_][a-z0-9_]*(\\.[a-z_][a-z0-9_]*)*") ? name : literal(name)) + " = " + value;
    }

    private DefinitionText with(String name, String option) {
        Optional<Group> with = Optional.empty();
        for (Group group : groups()) {
            for (Item item : group.items()) {
                if (group.holdsOptions() && item.name().equals(name)) {
                    return replacing(item.start(), item.end(), option);
                }
            }
            with = group.last().equals("with") ? Optional.of(group) : with;
        }
        return with.map(group -> adding(group, option)).orElse(this);
    }

    public DefinitionText withoutOption(String name) {
        return groups().stream()
                .filter(Group::holdsOptions)
                .flatMap(group -> removing(group, item -> item.name().equals(name)).stream())
                .findFirst()
                .orElse(this);
    }

    public DefinitionText withColumn(Field column) {
        String name = spell(new Name(null, column.name()), dialect);
        return columns().map(group -> adding(group, name + " " + column.type())).orElse(this);
    }

    public DefinitionText withoutColumn(String name) {
        return columns()
                .flatMap(group -> removing(group, item -> item.first().equals(name)))
                .orElse(this);
    }

    private Optional<Group> columns() {
        return groups().stream().findFirst().filter(group -> !group.holdsOptions());
    }

    private String literal(String value) {
        return "'" + (dialect.isSpark() ? value.replace("\\", "\\\\").replace("'", "\\'") : value.replace("'", "''"))
                + "'";
    }

    private DefinitionText adding(Group group, String item) {
        int end = group.items().isEmpty()
                ? group.open() + 1
                : group.items().get(group.items().size() - 1).end();
        return replacing(end, end, group.items().isEmpty() ? item : ", " + item);
    }

    private Optional<DefinitionText> removing(Group group, Predicate<Item> wanted) {
        List<Item> items = group.items();
        int index = Iterables.indexOf(items, wanted::test);
        if (index < 0) {
            return Optional.empty();
        }
        return Optional.of(
                index > 0
                        ? replacing(items.get(index - 1).end(), items.get(index).end(), "")
                        : replacing(
                                items.get(0).start(),
                                items.size() > 1 ? items.get(1).start() : group.close(),
                                ""));
    }

    private DefinitionText replacing(int start, int end, String replacement) {
        return new DefinitionText(text.substring(0, start) + replacement + text.substring(end), dialect);
    }

    private List<Group> groups() {
        List<Group> groups = new ArrayList<>();
        Lexer lexer = new Lexer(new ScriptStatement(text, 1, 1), dialect);
        String secondLast = "";
        String last = "";
        try {
            for (Lexeme token = lexer.next(); token.kind != GrammarConstants.EOF; token = lexer.next()) {
                if (token.kind == GrammarConstants.LPAREN) {
                    int open = lexer.offset() - 1;
                    List<Item> items = items(lexer);
                    groups.add(new Group(secondLast, last, open, lexer.offset() - 1, items));
                }
                secondLast = last;
                last = token.word;
            }
        } catch (FreshetException inHostsOwnSyntax) {
            return List.of();
        }
        return groups;
    }

    /** Reads up to the closing parenthesis. A comma within STRUCT's angle brackets parts no items. */
    private static List<Item> items(Lexer lexer) {
        List<Item> items = new ArrayList<>();
        List<Lexeme> tokens = new ArrayList<>();
        int start = 0;
        int end = 0;
        int depth = 0;
        while (true) {
            int at = lexer.nextOffset();
            Lexeme token = lexer.next();
            boolean closes =
                    token.kind == GrammarConstants.EOF || (depth == 0 && token.kind == GrammarConstants.RPAREN);
            if (!closes && (depth > 0 || token.kind != GrammarConstants.COMMA)) {
                depth += nesting(token);
                start = tokens.isEmpty() ? at : start;
                end = lexer.offset();
                tokens.add(token);
                continue;
            }
            if (!tokens.isEmpty()) {
                String name = tokens.stream()
                        .takeWhile(part -> part.kind != GrammarConstants.EQ)
                        .map(part -> part.image)
                        .collect(Collectors.joining());
                items.add(new Item(tokens.get(0).image, name, start, end));
                tokens.clear();
            }
            if (closes) {
                return items;
            }
        }
    }

    private static int nesting(Lexeme token) {
        return switch (token.kind) {
            case GrammarConstants.LPAREN, GrammarConstants.LT -> 1;
            case GrammarConstants.RPAREN, GrammarConstants.GT -> -1;
            default ->
                token.kind == GrammarConstants.OTHER_OPERATOR && token.image.matches(">+") ? -token.image.length() : 0;
        };
    }
}
