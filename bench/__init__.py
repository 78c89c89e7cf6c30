"""Times Lightfast beside MCX, MCX-CL, MMC and umcx. See README.md."""
