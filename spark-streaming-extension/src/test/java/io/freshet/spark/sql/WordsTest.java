package io.freshet.spark.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WordsTest {
    @Test
    void commentsAndCaseDoNotHideAStatementsOpening() {
        assertThat(new Words("-- select\n /* a /* nested */ one */ Create\tSOURCE s").at(0, "create source"))
                .isTrue();
    }

    @Test
    void aKeywordInAStringANameOrParenthesesIsNotAClause() {
        Words words = new Words("t (`using` INT COMMENT 'it\\'s (using', using INT) COMMENT \"using\"");
        assertThat(words.find(0, "using", 0)).isNegative();
        assertThat(words.find(0, "using", 1)).isPositive();
    }

    @Test
    void aNameLosesItsBackticks() {
        assertThat(new Words("freshet . `a.b`.`c``d` x").name(0)).containsExactly("freshet", "a.b", "c`d");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "`", "'a\\", "/* open", "a.", ")))"})
    void brokenTextIsLeftForSparkToJudge(String text) {
        assertThat(new Words(text).name(0)).isNotEmpty();
        assertThat(new Words(text).find(0, "engine", 0)).isNegative();
    }
}
