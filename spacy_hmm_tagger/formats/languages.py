"""The usual treebank of Universal Dependencies for each language, mostly as Stanza chooses it."""

_PAIRS = """
af=Afrikaans-AfriBooms ar=Arabic-PADT be=Belarusian-HSE bg=Bulgarian-BTB ca=Catalan-AnCora
cop=Coptic-Scriptorium cs=Czech-PDTC cu=Old_Church_Slavonic-PROIEL cy=Welsh-CCG da=Danish-DDT
de=German-GSD el=Greek-GDT en=English-EWT es=Spanish-AnCora et=Estonian-EDT eu=Basque-BDT
fa=Persian-PerDT fi=Finnish-TDT fo=Faroese-FarPaHC fr=French-GSD fro=Old_French-PROFITEROLE
ga=Irish-IDT gd=Scottish_Gaelic-ARCOSG gl=Galician-CTG got=Gothic-PROIEL grc=Ancient_Greek-Perseus
he=Hebrew-HTB hi=Hindi-HDTB hr=Croatian-SET hu=Hungarian-Szeged hy=Armenian-ArmTDP
hyw=Western_Armenian-ArmTDP id=Indonesian-GSD is=Icelandic-IcePaHC it=Italian-ISDT ja=Japanese-GSD
ka=Georgian-GLC ko=Korean-Kaist ky=Kyrgyz-KTMU la=Latin-ITTB lt=Lithuanian-ALKSNIS lv=Latvian-LVTB
lzh=Classical_Chinese-Kyoto mr=Marathi-UFAL mt=Maltese-MUDT nb=Norwegian-Bokmaal nl=Dutch-Alpino
nn=Norwegian-Nynorsk no=Norwegian-Bokmaal orv=Old_East_Slavic-TOROT pcm=Naija-NSC pl=Polish-PDB
pt=Portuguese-Bosque qpm=Pomak-Philotis ro=Romanian-RRT ru=Russian-SynTagRus sa=Sanskrit-Vedic
sk=Slovak-SNK sl=Slovenian-SSJ sme=North_Sami-Giella sr=Serbian-SET sv=Swedish-Talbanken
ta=Tamil-TTB te=Telugu-MTG tr=Turkish-IMST ug=Uyghur-UDT uk=Ukrainian-IU ur=Urdu-UDTB
vi=Vietnamese-VTB wo=Wolof-WTB xcl=Classical_Armenian-CAVaL zh=Chinese-GSDSimp
"""
USUAL = dict(pair.split("=") for pair in _PAIRS.split())
