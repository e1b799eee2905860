//! CSV that is safe to open in a spreadsheet.

use limiar_data::{CsvWriter, spreadsheet_safe};

#[test]
fn formulas_become_text_and_numbers_stay() {
    for formula in ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t1", "-1+2", "-inf"] {
        assert_eq!(spreadsheet_safe(formula), format!("'{formula}"));
    }
    for harmless in ["-1", "+1", "-1.5e-3", "-1,5", "+", "-", "a=b", ""] {
        assert_eq!(spreadsheet_safe(harmless), harmless);
    }
}

#[test]
fn cells_are_quoted_where_they_must_be() -> std::io::Result<()> {
    let mut writer = CsvWriter::new(Vec::new());
    ["a,b", "say \"hi\"", "x;=1", "=1", ""].iter().try_for_each(|text| writer.text(text))?;
    [1.0, 0.25, 1e-300].iter().try_for_each(|&value| writer.number(value))?;
    writer.end_row()?;
    writer.text("")?;
    writer.end_row()?;
    let written = String::from_utf8(writer.finish()?).unwrap();
    assert_eq!(written, "\"a,b\",\"say \"\"hi\"\"\",\"x;=1\",'=1,,1,0.25,1e-300\n\"\"\n");
    Ok(())
}
