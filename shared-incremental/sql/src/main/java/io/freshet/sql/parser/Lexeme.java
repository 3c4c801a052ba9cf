package io.freshet.sql.parser;

import io.freshet.sql.parser.generated.Token;
import org.apache.calcite.sql.parser.SqlParserPos;

/** A token whose image is its value: a word in lower case, or the content of a string or a quoted name. */
final class Lexeme extends Token {
    private static final long serialVersionUID = 1L;

    /** The image if this is a word without quotes, whether name or keyword; otherwise empty. */
    final String word;

    Lexeme(int kind, String image, boolean isWord, int line, int column) {
        super(kind, image);
        word = isWord ? image : "";
        beginLine = line;
        endLine = line;
        beginColumn = column;
        endColumn = column;
    }

    SqlParserPos position() {
        return new SqlParserPos(beginLine, beginColumn);
    }
}
