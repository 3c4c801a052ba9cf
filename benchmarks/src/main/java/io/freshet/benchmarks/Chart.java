package io.freshet.benchmarks;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Bars of events a second, one for each query and side, on a linear scale from zero. */
record Chart(Map<String, List<Scoreboard.Entry>> queries) {
    private static final int TEXT_WIDTH = 60;
    private static final int LEFT = 90;
    private static final int WIDTH = 560;
    private static final int BAR = 13;

    String text() {
        StringBuilder text = new StringBuilder();
        queries.forEach((query, entries) -> entries.forEach(entry -> text.append(String.format(
                Locale.ROOT,
                "%-10s %-8s %s%n",
                entry.equals(entries.get(0)) ? query : "",
                entry.side(),
                "#".repeat(length(entry, TEXT_WIDTH))))));
        return text.toString();
    }

    String svg() {
        StringBuilder shapes =
                new StringBuilder("<text x='%s' y='16'>Thousands of events a second</text>\n".formatted(LEFT));
        int top = 2 * BAR;
        for (Map.Entry<String, List<Scoreboard.Entry>> query : queries.entrySet()) {
            shapes.append("<text x='8' y='%s'>%s</text>\n".formatted(top + BAR, query.getKey()));
            String colour = "#1f6fb2";
            for (Scoreboard.Entry entry : query.getValue()) {
                int length = length(entry, WIDTH);
                shapes.append(String.format(
                        Locale.ROOT,
                        "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/><text x='%d' y='%d'>%s %,.0f</text>%n",
                        LEFT,
                        top,
                        length,
                        BAR - 1,
                        colour,
                        LEFT + length + 4,
                        top + BAR - 3,
                        entry.side(),
                        entry.eventsPerSecond() / 1000));
                colour = "#b0b0b0";
                top += BAR;
            }
            top += BAR / 2;
        }
        return """
                <svg xmlns='http://www.w3.org/2000/svg' width='%s' height='%s' font-family='sans-serif' font-size='11'>
                <rect width='100%%' height='100%%' fill='white'/>
                %s</svg>
                """.formatted(2 * LEFT + WIDTH, top, shapes);
    }

    private int length(Scoreboard.Entry entry, int longest) {
        double fastest = queries.values().stream()
                .flatMap(List::stream)
                .mapToDouble(Scoreboard.Entry::eventsPerSecond)
                .max()
                .orElseThrow();
        return (int) Math.max(1, Math.round(longest * entry.eventsPerSecond() / fastest));
    }
}
