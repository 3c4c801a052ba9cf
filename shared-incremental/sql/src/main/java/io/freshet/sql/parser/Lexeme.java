package io.freshet.sql.parser;

import io.freshet.sql.parser.generated.Token;
import org.apache.calcite.sql.parser.SqlParserPos;

/** A token whose image is its value: a word in lower case, or the content of a string or a quoted name. */
final class Lexeme extends Token {
    private static final long serialVersionUID = 1L;

    /** The image if this is a word without quotes, whether name or keyword; otherwise empty. */
    final String word;

    /** A word as it is written, or the content of a typed literal that is one token, such as {@code 1L}. */
    String spelling;

    Lexeme(int kind, String image, boolean isWord, int line, int column) {
        super(kind, image);
        spelling = image;
        word = isWord ? image : "";
        beginLine = line;
        endLine = line;
        beginColumn = column;
        endColumn = column;
    }

    SqlParserPos position() {
        return new SqlParserPos(beginLine, beginColumn);
    }

    /** Another token in this one's place, which is no word. */
    Lexeme as(int otherKind, String otherImage) {
        return new Lexeme(otherKind, otherImage, false, beginLine, beginColumn);
    }

    Lexeme spelled(String text) {
        spelling = text;
        return this;
    }
}
