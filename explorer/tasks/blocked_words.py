"""Words that a class should not be shown unasked. The list is not exhaustive."""

import re

UNFIT = re.compile(
    r"\b(kill|murder|suicid|rap(e|ing|ist)\b|sex|naked|nude|virgin|breast|pregnan|condom|porn|prostitut|slave"
    r"|idiot|stupid|moron|jerk|bastard|damn|hell\b|crap|shit|fuck|bitch|ass\b|piss|ugl[iy]|fat\b|gay|lesbian"
    r"|nazi|hitler|terroris|cocaine|heroin\b|marijuana|corpse|stabb|strangl|tortur|slept with|sleep with"
    r"|shut up|drop dead|wants? to die|hanged|underwear|panties|bra\b)"
    r"|殺|死ね|死にたい|死体|首を吊|裸|セックス|エッチ|おっぱい|処女|童貞|妊娠|痴漢|変態|強姦|売春|奴隷|麻薬"
    r"|馬鹿|バカ(?!ンス)|アホ|クソ|くそ[っ！。]|ブス|デブ|きちがい|気違い|キモ|黙れ",
    re.IGNORECASE,
)
