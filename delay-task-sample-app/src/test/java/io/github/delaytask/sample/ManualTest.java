package io.github.delaytask.sample;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.core.io.ClassPathResource;

/** Checks the READMEs and the pages under docs. This module has the class path that their examples need. */
class ManualTest {

    private static final Path ROOT = Path.of("..");

    @ParameterizedTest
    @MethodSource("pages")
    void examplesCompile(Path page, @TempDir Path scratch) throws IOException {
        String fixture = new ClassPathResource("manual-example.txt").getContentAsString(UTF_8);
        for (String example : find("(?s)```java\\R(.*?)```", Files.readString(page))) {
            String marker = example.matches("(?s)\\s*(@|record |class ).*") ? "/* declarations */" : "/* statements */";
            Path source = Files.writeString(scratch.resolve("Example.java"), fixture.replace(marker, example));
            var errors = new ByteArrayOutputStream();

            int status = ToolProvider.getSystemJavaCompiler()
                    .run(null, null, errors, "-proc:none", "-encoding", "UTF-8", source.toString());

            assertThat(status).as("%s:%n%s%n%s", page, example, errors).isZero();
        }
    }

    @ParameterizedTest
    @MethodSource("pages")
    void relativeLinksLeadToAFileAndAHeading(Path page) throws IOException {
        assertThat(find("]\\((?!\\w+:)([^)\\s]+)\\)", prose(page))).allSatisfy(link -> {
            String[] parts = link.split("#", 2);
            Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
            assertThat(target).exists();
            if (parts.length == 2) {
                assertThat(find("(?m)^#+ (.+)", prose(target)))
                        .map(ManualTest::anchor)
                        .contains(parts[1]);
            }
        });
    }

    static List<Path> pages() throws IOException {
        try (Stream<Path> top = Files.list(ROOT);
                Stream<Path> docs = Files.list(ROOT.resolve("docs"))) {
            return Stream.concat(top, docs)
                    .filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList();
        }
    }

    private static String prose(Path page) throws IOException {
        return Files.readString(page).replaceAll("(?s)```.*?```", "");
    }

    /** Returns the anchor that GitHub gives a heading. */
    private static String anchor(String heading) {
        return heading.toLowerCase(Locale.ROOT).replaceAll("(?U)[^\\w -]", "").replace(' ', '-');
    }

    private static List<String> find(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
