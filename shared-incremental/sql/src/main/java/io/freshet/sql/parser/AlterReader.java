package io.freshet.sql.parser;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import io.freshet.engine.type.Field;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.ObjectKind;
import io.freshet.sql.statement.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads what follows ALTER. */
final class AlterReader {
    private static final ImmutableSet<ObjectKind> WITH_COLUMNS = ImmutableSet.of(ObjectKind.SOURCE, ObjectKind.TABLE);
    private static final ImmutableSet<ObjectKind> PAUSABLE =
            ImmutableSet.of(ObjectKind.SOURCE, ObjectKind.TABLE, ObjectKind.SINK);
    private static final ImmutableSet<ObjectKind> WITH_OPTIONS =
            ImmutableSet.of(ObjectKind.SOURCE, ObjectKind.TABLE, ObjectKind.SINK, ObjectKind.CONNECTION);

    private final Input input;
    private final OptionReader options;
    private final ObjectKind kind;
    private final Name name;

    AlterReader(Input input) {
        this.input = input;
        options = new OptionReader(input);
        kind = CreateReader.objectKind(input, "ALTER");
        name = input.name();
    }

    Statement alter() {
        if (input.accept("rename", "to")) {
            return new Statement.Rename(kind, name, input.name());
        }
        if (kind == ObjectKind.SECRET) {
            return new Statement.AlterSecret(name, options.withClause(), options.secretValue());
        }
        input.refuse("renaming a column", "rename");
        input.refuse("ALTER COLUMN", "alter");
        input.refuse("OWNER TO", "owner");
        input.refuse("SWAP WITH", "swap");
        input.refuse("SET SCHEMA", "set", "schema");
        if (accept(WITH_OPTIONS, "connector")) {
            input.expect("with");
            return new Statement.AlterOptions(kind, name, options.list(), List.of());
        }
        if (accept(WITH_OPTIONS, "set")) {
            return new Statement.AlterOptions(kind, name, assignments(), List.of());
        }
        if (accept(WITH_OPTIONS, "reset")) {
            return new Statement.AlterOptions(kind, name, Map.of(), optionNames());
        }
        if (accept(WITH_COLUMNS, "add")) {
            return addColumn();
        }
        if (accept(WITH_COLUMNS, "drop")) {
            return dropColumn();
        }
        if (accept(PAUSABLE, "pause")) {
            return new Statement.Pause(kind, name);
        }
        if (accept(PAUSABLE, "resume")) {
            return new Statement.Resume(kind, name, recovery());
        }
        throw input.expectedOneOf(
                List.of("SET", "RESET", "CONNECTOR WITH", "ADD COLUMN", "DROP COLUMN", "PAUSE", "RESUME", "RENAME TO"));
    }

    /** Takes a word that only these kinds allow. */
    private boolean accept(Set<ObjectKind> kinds, String word) {
        if (!kinds.contains(kind)) {
            input.refuse("ALTER " + Ascii.toUpperCase(kind.noun()) + " with " + Ascii.toUpperCase(word), word);
        }
        return input.accept(word);
    }

    private Map<String, String> assignments() {
        if (input.peek(1).kind == GrammarConstants.LPAREN && !input.accept("options")) {
            input.accept("properties");
        }
        if (input.at(GrammarConstants.LPAREN)) {
            return options.list();
        }
        String option = options.name();
        if (!input.accept("to") && !input.accept(GrammarConstants.EQ)) {
            throw input.expected("= or TO");
        }
        return Map.of(option, options.valueOrSecret());
    }

    private List<String> optionNames() {
        boolean enclosed = input.accept(GrammarConstants.LPAREN);
        List<String> names = new ArrayList<>();
        do {
            names.add(input.at(GrammarConstants.TEXT_LITERAL) ? input.take().image : options.name());
        } while (input.accept(GrammarConstants.COMMA));
        if (enclosed) {
            input.expect(GrammarConstants.RPAREN);
        }
        return List.copyOf(names);
    }

    private Statement addColumn() {
        input.refuse("adding a constraint", "constraint");
        input.refuse("adding a primary key", "primary", "key");
        input.accept("column");
        boolean ifNotExists = input.accept("if", "not", "exists");
        Field column = new Field(input.identifier().getSimple(), input.type());
        input.accept("null");
        input.refuse("a column's DEFAULT", "default");
        input.refuse("NOT NULL on a new column", "not", "null");
        input.refuse("adding a primary key", "primary", "key");
        input.refuse("a generated column", "as");
        return new Statement.AddColumn(kind, name, column, ifNotExists);
    }

    private Statement dropColumn() {
        input.refuse("dropping a constraint", "constraint");
        input.accept("column");
        boolean ifExists = input.accept("if", "exists");
        String column = input.identifier().getSimple();
        input.refuse("DROP COLUMN with CASCADE", "cascade");
        input.accept("restrict");
        return new Statement.DropColumn(kind, name, column, ifExists);
    }

    private Statement.Resume.Recovery recovery() {
        if (kind == ObjectKind.SINK) {
            return Statement.Resume.Recovery.NONE;
        }
        if (input.accept("skip")) {
            input.expect("lost");
            return Statement.Resume.Recovery.SKIP_LOST;
        }
        return input.accept("resnapshot") ? Statement.Resume.Recovery.RESNAPSHOT : Statement.Resume.Recovery.NONE;
    }
}
