package io.freshet.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.freshet.cli.output.Format;
import io.freshet.cli.process.Streams;
import io.freshet.runtime.Freshet;
import io.freshet.runtime.Settings;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import org.jline.terminal.impl.DumbTerminal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PromptTest {
    private static final String PREVIOUS_ENTRY = "\020";
    private static final String BACKSPACE = "\177";

    @TempDir
    Path home;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @Test
    void entrySpansLinesAndAnErrorDoesNotEndTheShell() throws IOException {
        type("SELEC;\rSELECT 'a;\rb'\r\tAS x;\r\\q\rSELECT 2 AS never;\r");
        assertThat(err.toString()).startsWith("error: line 1, column 1");
        assertThat(out).hasToString("x\n\"a;\nb\"\n");
    }

    @Test
    void entryOfAnEarlierRunIsRecalledAndEdited() throws IOException {
        type("SELECT 1 AS a;\r");
        type(PREVIOUS_ENTRY + BACKSPACE + BACKSPACE + "b;\r");
        assertThat(out).hasToString("a\n1\nb\n1\n");
    }

    @Test
    void historyKeepsNoCredential() throws IOException {
        type(
                "SELECT 1;\rCREATE CONNECTION c WITH (type = 'none', s3.secret.key = 'hush');\rCREATE SECRET s AS 'hush';\r");
        assertThat(home.resolve("history")).content().contains("SELECT 1").doesNotContain("hush");
    }

    private void type(String keys) throws IOException {
        Streams streams = new Streams(InputStream.nullInputStream(), new PrintWriter(out), new PrintWriter(err), true);
        DumbTerminal terminal = new DumbTerminal(
                "test",
                "xterm",
                new ByteArrayInputStream(keys.getBytes(UTF_8)),
                OutputStream.nullOutputStream(),
                UTF_8);
        try (Freshet freshet = Freshet.open(Settings.load(home));
                Prompt prompt = new Prompt(
                        terminal,
                        home.resolve("history"),
                        new StatementRunner(freshet.newSession(), Format.CSV, streams))) {
            prompt.run();
        }
    }
}
