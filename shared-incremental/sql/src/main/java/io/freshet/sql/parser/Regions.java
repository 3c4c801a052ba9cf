package io.freshet.sql.parser;

/** Follows, a character at a time, whether SQL text is in code, in a quote or in a comment. */
final class Regions {
    private enum Region {
        CODE,
        STRING,
        ESCAPE_STRING,
        QUOTED_NAME,
        DOLLAR_TAG,
        DOLLAR_QUOTE,
        LINE_COMMENT,
        BLOCK_COMMENT
    }

    private final StringBuilder tag = new StringBuilder();
    private Region region = Region.CODE;
    /** The last character, or 0 if it cannot pair with the next one. */
    private char previous;

    private int wordLength;
    private int commentDepth;
    private int tagMatched;
    private boolean afterEscapeString;

    /** In Spark either quote makes a string with escapes, unless it follows an R, and backquotes make a name. */
    private final boolean spark;

    private char quote;

    Regions(boolean spark) {
        this.spark = spark;
    }

    void reset() {
        enter(Region.CODE);
        afterEscapeString = false;
    }

    boolean inComment() {
        return region == Region.LINE_COMMENT || region == Region.BLOCK_COMMENT;
    }

    boolean inLineComment() {
        return region == Region.LINE_COMMENT;
    }

    /** Takes the next character, and returns whether it was read as code. */
    boolean advance(char next) {
        char last = previous;
        previous = next;
        switch (region) {
            case CODE -> {
                inCode(last, next);
                return true;
            }
            case STRING, QUOTED_NAME -> leaveIf(next == quote);
            case LINE_COMMENT -> leaveIf(next == '\n' || next == '\r');
            case ESCAPE_STRING -> inEscapeString(last, next);
            case BLOCK_COMMENT -> inBlockComment(last, next);
            case DOLLAR_QUOTE -> inDollarQuote(next);
            case DOLLAR_TAG -> {
                if (!continuesTag(next)) {
                    enter(Region.CODE);
                    return advance(next);
                }
            }
        }
        return false;
    }

    private void inCode(char last, char next) {
        boolean escapes = spark
                ? wordLength != 1 || (last != 'r' && last != 'R')
                : afterEscapeString || (wordLength == 1 && (last == 'e' || last == 'E'));
        afterEscapeString = false;
        quote = next;
        if (next == '\'' || (spark && next == '"')) {
            enter(escapes ? Region.ESCAPE_STRING : Region.STRING);
        } else if (next == (spark ? '`' : '"')) {
            enter(Region.QUOTED_NAME);
        } else if (last == '-' && next == '-') {
            enter(Region.LINE_COMMENT);
        } else if (last == '/' && next == '*') {
            enter(Region.BLOCK_COMMENT);
            commentDepth = 1;
        } else if (next == '$' && wordLength == 0) {
            enter(Region.DOLLAR_TAG);
            tag.setLength(0);
            tag.append(next);
        } else {
            wordLength = isWordPart(next) || next == '$' ? wordLength + 1 : 0;
        }
    }

    private void inEscapeString(char last, char next) {
        if (last == '\\') {
            previous = 0;
        } else if (next == quote) {
            enter(Region.CODE);
            afterEscapeString = true;
        }
    }

    private void inBlockComment(char last, char next) {
        if (last == '/' && next == '*') {
            commentDepth++;
            previous = 0;
        } else if (last == '*' && next == '/') {
            commentDepth--;
            previous = 0;
            leaveIf(commentDepth == 0);
        }
    }

    private boolean continuesTag(char next) {
        if (next == '$') {
            enter(Region.DOLLAR_QUOTE);
            tagMatched = 0;
        } else if (!isWordPart(next) || (tag.length() == 1 && Character.isDigit(next))) {
            return false;
        }
        tag.append(next);
        return true;
    }

    private void inDollarQuote(char next) {
        if (next == tag.charAt(tagMatched)) {
            tagMatched++;
        } else {
            tagMatched = next == '$' ? 1 : 0;
        }
        leaveIf(tagMatched == tag.length());
    }

    private void leaveIf(boolean ended) {
        if (ended) {
            enter(Region.CODE);
        }
    }

    private void enter(Region next) {
        region = next;
        previous = 0;
        wordLength = 0;
    }

    private static boolean isWordPart(char character) {
        return character == '_' || character > 127 || Character.isLetterOrDigit(character);
    }
}
