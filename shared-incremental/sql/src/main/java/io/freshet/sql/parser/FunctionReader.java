package io.freshet.sql.parser;

import io.freshet.engine.type.Field;
import io.freshet.engine.type.Type;
import io.freshet.sql.parser.generated.GrammarConstants;
import io.freshet.sql.statement.Name;
import io.freshet.sql.statement.Statement;
import io.freshet.sql.syntax.Errors;
import io.freshet.sql.syntax.TypeNames;
import java.util.ArrayList;
import java.util.List;

/** Reads what follows the name in CREATE FUNCTION. */
final class FunctionReader {
    private final Input input;
    private final ScriptStatement text;

    FunctionReader(Input input, ScriptStatement text) {
        this.input = input;
        this.text = text;
    }

    Statement.Create function(Name name, boolean orReplace, boolean ifNotExists) {
        List<Field> parameters = parameters();
        input.expect("returns");
        input.refuse("a function that returns rows", "table");
        input.refuse("a function that returns rows", "setof");
        Type result = input.type();
        attributes();
        String body;
        if (input.accept("return")) {
            body = text.from(input.peek().position());
            input.expression();
        } else {
            input.expect("as");
            if (!input.at(GrammarConstants.TEXT_LITERAL)) {
                throw input.expected("the function's body, in quotes");
            }
            body = input.take().image;
            attributes();
        }
        return new Statement.CreateFunction(name, orReplace, ifNotExists, parameters, result, body);
    }

    private void attributes() {
        while (input.at("language") || input.at("immutable") || input.at("stable")) {
            if (input.take().word.equals("language") && !input.accept("sql")) {
                throw Errors.unsupported(input.peek().position(), "a language other than SQL");
            }
        }
    }

    List<Field> parameters() {
        List<Field> parameters = new ArrayList<>();
        input.expect(GrammarConstants.LPAREN);
        while (!input.accept(GrammarConstants.RPAREN)) {
            if (!parameters.isEmpty()) {
                input.expect(GrammarConstants.COMMA);
            }
            Lexeme second = input.peek(1);
            boolean named = second.kind == GrammarConstants.IDENTIFIER && TypeNames.isFirstWord(second.word);
            parameters.add(new Field(
                    named || !TypeNames.isFirstWord(input.peek().word)
                            ? input.identifier().getSimple()
                            : "",
                    input.type()));
        }
        return List.copyOf(parameters);
    }
}
