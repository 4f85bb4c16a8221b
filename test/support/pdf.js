const LATIN = '<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>';
/** Not embedded, and encoded by the name of a character map that the reader must have. */
const JAPANESE =
  '<< /Type /Font /Subtype /Type0 /BaseFont /HeiseiMin-W3 /Encoding /UniJIS-UCS2-H /DescendantFonts [' +
  '<< /Type /Font /Subtype /CIDFontType0 /BaseFont /HeiseiMin-W3 /FontDescriptor << /FontName /HeiseiMin-W3 /Flags 4 >> ' +
  '/CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>] >>';

function drawn(line) {
  const isAscii = /^[ -~]*$/.test(line);
  return isAscii ? `/L 12 Tf (${line}) Tj` : `/J 12 Tf <${Buffer.from(line, 'utf16le').swap16().toString('hex')}> Tj`;
}

/** A PDF with this text, ASCII or Japanese, on each page. */
export function pdfOf(...pages) {
  const resources = '/Resources << /Font << /L 3 0 R /J 4 0 R >> >>';
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, index) => `${5 + 2 * index} 0 R`).join(' ')}] >>`,
    LATIN,
    JAPANESE,
    ...pages.flatMap((text, index) => {
      const content = `BT 20 700 Td ${text.split('\n').map(drawn).join(' 0 -16 Td ')} ET`;
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] ${resources} /Contents ${6 + 2 * index} 0 R >>`,
        `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  // With no cross-reference table, PDF.js rebuilds one and warns, which must not reach the MCP stream.
  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('');
  return `%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF\n`;
}
